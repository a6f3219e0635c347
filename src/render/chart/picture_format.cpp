#include "render/chart/picture_format.hpp"

#include <memory>
#include <stdexcept>

#include "bench/errors.hpp"
#include "platform/library.hpp"

namespace bench::render {
namespace {

// The few functions that we use are declared here, so that a build needs none of GNOME's headers.
// Their objects are opaque, and Cairo's statuses are zero for success.
class Librsvg {
  platform::Library library_{"librsvg", "librsvg-2.so.2"};

 public:
  struct Rectangle {
    double x, y, width, height;
  };
  using Writer = int (*)(void* closure, const char* bytes, unsigned count);

  static const Librsvg& get() {
    static const Librsvg library;
    return library;
  }

  template <class Function>
  using Pointer = Function*;

#define BENCH_DECLARE(name, ...) const Pointer<__VA_ARGS__> name = library_.find<__VA_ARGS__>(#name)
  BENCH_DECLARE(rsvg_handle_new_from_data, void*(const char*, std::size_t, void** error));
  BENCH_DECLARE(rsvg_handle_render_document, int(void*, void*, const Rectangle*, void** error));
  BENCH_DECLARE(g_object_unref, void(void*));
  BENCH_DECLARE(cairo_create, void*(void*));
  BENCH_DECLARE(cairo_destroy, void(void*));
  BENCH_DECLARE(cairo_image_surface_create, void*(int format, int width, int height));
  BENCH_DECLARE(cairo_pdf_surface_create_for_stream, void*(Writer, void*, double, double));
  BENCH_DECLARE(cairo_status_to_string, const char*(int));
  BENCH_DECLARE(cairo_surface_destroy, void(void*));
  BENCH_DECLARE(cairo_surface_finish, void(void*));
  BENCH_DECLARE(cairo_surface_status, int(void*));
  BENCH_DECLARE(cairo_surface_write_to_png_stream, int(void*, Writer, void*));
#undef BENCH_DECLARE
};

using Object = std::unique_ptr<void, void (*)(void*)>;

int append_to_string(void* text, const char* bytes, unsigned count) {
  static_cast<std::string*>(text)->append(bytes, count);
  return 0;
}

void require_success(int status) {
  if (status == 0) return;
  throw std::runtime_error(std::string("Cairo could not make the picture: ") +
                           Librsvg::get().cairo_status_to_string(status));
}

void paint(const Picture& picture, double scale, const Object& surface) {
  const Librsvg& rsvg = Librsvg::get();
  require_success(rsvg.cairo_surface_status(surface.get()));
  const Object document(
      rsvg.rsvg_handle_new_from_data(picture.svg.data(), picture.svg.size(), nullptr),
      rsvg.g_object_unref);
  const Object painter(rsvg.cairo_create(surface.get()), rsvg.cairo_destroy);
  const Librsvg::Rectangle page{0, 0, scale * picture.width, scale * picture.height};
  if (!document ||
      rsvg.rsvg_handle_render_document(document.get(), painter.get(), &page, nullptr) == 0)
    throw std::runtime_error("librsvg could not draw the picture; save it as .svg");
}

std::string png_of(const Picture& picture) {
  constexpr double kScale = 2;  // It stays sharp on a dense screen, and on a slide.
  constexpr int kRgb24 = 1;
  const Librsvg& rsvg = Librsvg::get();
  const Object surface(
      rsvg.cairo_image_surface_create(kRgb24, static_cast<int>(kScale * picture.width),
                                      static_cast<int>(kScale * picture.height)),
      rsvg.cairo_surface_destroy);
  paint(picture, kScale, surface);
  std::string bytes;
  require_success(rsvg.cairo_surface_write_to_png_stream(surface.get(), append_to_string, &bytes));
  return bytes;
}

std::string pdf_of(const Picture& picture) {
  constexpr double kPointsPerPixel = 0.75;
  const Librsvg& rsvg = Librsvg::get();
  std::string bytes;
  const Object surface(rsvg.cairo_pdf_surface_create_for_stream(append_to_string, &bytes,
                                                                kPointsPerPixel * picture.width,
                                                                kPointsPerPixel * picture.height),
                       rsvg.cairo_surface_destroy);
  paint(picture, kPointsPerPixel, surface);
  rsvg.cairo_surface_finish(surface.get());
  require_success(rsvg.cairo_surface_status(surface.get()));
  return bytes;
}

}  // namespace

void require_libraries_for(PictureFormat format) {
  if (format == PictureFormat::svg) return;
  try {
    Librsvg::get();
  } catch (const UnavailableError& error) {
    throw UnavailableError(std::string(error.what()) +
                           ". Debian and Ubuntu call it librsvg2-2. Only PNG and PDF need it, so "
                           "--plot can still write an .svg file");
  }
}

std::string encode_picture(const Picture& picture, PictureFormat format) {
  if (format == PictureFormat::svg) return picture.svg;
  return format == PictureFormat::png ? png_of(picture) : pdf_of(picture);
}

}  // namespace bench::render
