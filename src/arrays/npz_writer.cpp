#include "arrays/npz_writer.hpp"

#include <zip.h>

#include <algorithm>
#include <array>
#include <deque>
#include <memory>

#include "arrays/npy_header.hpp"
#include "files/output_file.hpp"

namespace bench::arrays {
namespace {

// Entries get a fixed timestamp, so that the same arrays always give an identical file.
constexpr zip_uint16_t kDosDate1980 = 0x21;

zip_buffer_fragment_t fragment(const void* data, std::size_t bytes) {
  return {static_cast<zip_uint8_t*>(const_cast<void*>(data)), bytes};
}

// libzip reads `preamble` and `array` only when the archive is closed, so they must live until
// then.
bool add(zip_t* archive, const std::string& name, const std::string& preamble, const Array& array) {
  const std::array parts{fragment(preamble.data(), preamble.size()),
                         fragment(array.bytes().data(), array.bytes().size())};
  zip_source_t* source = zip_source_buffer_fragment(archive, parts.data(), parts.size(), 0);
  if (source == nullptr) return false;
  const zip_int64_t index = zip_file_add(archive, (name + ".npy").c_str(), source, 0);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, 0, kDosDate1980, 0) == 0;
}

// NumPy has no bfloat16, and a float32 holds every such value exactly.
Array as_float32(const Array& array) {
  Array wide(DType::float32, array.shape());
  std::copy_n(array.data<BFloat16>(), array.size(), wide.data<float>());
  return wide;
}

}  // namespace

void write_npz(const std::string& path,
               const std::map<std::string, const Array*, std::less<>>& arrays) {
  const OutputFile file(path);
  file.replace_with([&](const std::string& temporary) {
    std::deque<std::string> preambles;
    std::deque<Array> widened;
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
        zip_open(temporary.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
    if (!archive) file.fail("a temporary file cannot be made beside it");
    for (const auto& [name, given] : arrays) {
      const Array* array =
          given->dtype() == DType::bfloat16 ? &widened.emplace_back(as_float32(*given)) : given;
      preambles.push_back(npy_preamble(array->dtype(), array->shape()));
      if (!add(archive.get(), name, preambles.back(), *array))
        file.fail(zip_strerror(archive.get()));
    }
    if (zip_close(archive.get()) != 0) file.fail(zip_strerror(archive.get()));
    static_cast<void>(archive.release());  // zip_close has already freed the archive.
  });
}

}  // namespace bench::arrays
