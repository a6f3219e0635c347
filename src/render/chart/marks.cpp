#include "render/chart/marks.hpp"

#include <fmt/core.h>

#include <array>

#include "text/unicode.hpp"

namespace bench::render {

double pixel_width(const std::string& text) {
  return kLetterWidth * static_cast<double>(display_width(text));
}

Markup svg_in_colour(std::size_t palette_index, const Markup& content) {
  // From Okabe and Ito's set, with the two palest darkened to stand out from white.
  constexpr std::array<const char*, kPaletteSize> kColours{"#0072b2", "#d55e00", "#222222",
                                                           "#009e73", "#c0609b", "#b07a00"};
  return tag(fmt::format("g class='look{}' color='{}' fill='currentColor'",
                         palette_index % kPaletteSize, kColours.at(palette_index % kPaletteSize)),
             content);
}

Markup svg_marker(std::size_t palette_index, double x, double y, const std::string& tooltip) {
  constexpr std::array<const char*, kPaletteSize> kShapes{
      "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",                  // Disc.
      "m0-6l5.5 10h-11z",                                   // Triangle.
      "m-3.7-3.7h7.4v7.4h-7.4z",                            // Square.
      "m0-5.5l4.5 5.5-4.5 5.5-4.5-5.5z",                    // Diamond.
      "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",  // Cross.
      "m0 5.5l5-9h-10z"};                                   // Triangle, point down.
  return tag(fmt::format("path class='marker' d='M{:.1f} {:.1f}{}'", x, y,
                         kShapes.at(palette_index % kPaletteSize)),
             tag_if_any("title", tooltip));
}

const char* svg_dashes(std::size_t palette_index) {
  constexpr std::array<const char*, kPaletteSize> kDashes{"none", "7 3", "2 2.5",
                                                          "none", "7 3", "2 2.5"};
  return kDashes.at(palette_index % kPaletteSize);
}

Markup svg_text(double x, double y, const std::string& text, const std::string& attributes) {
  return tag_if_any(fmt::format("text x='{:.1f}' y='{:.1f}' {}", x, y, attributes), text);
}

Markup svg_path(const std::string& steps, const std::string& attributes) {
  if (steps.empty()) return {};
  return Markup::trusted(
      fmt::format("<path d='{}' fill='none' stroke='currentColor' {}/>\n", steps, attributes));
}

std::string svg_segment(double x1, double y1, double x2, double y2) {
  return fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x1, y1, x2, y2);
}

}  // namespace bench::render
