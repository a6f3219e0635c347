#pragma once

#include <cstddef>
#include <span>

#include "arrays/npy_header.hpp"
#include "bench/array.hpp"

namespace bench::arrays {

/// Converts the data of a .npy file, one chunk at a time, into a row-major array of another type.
/// If a value is not finite or cannot be converted, throws an `InputError` that gives its position.
class NpyConverter {
 public:
  NpyConverter(NpyHeader header, Array& array);

  /// Converts the next chunk, which must hold whole elements. It may byte-swap `data` in place.
  void append(std::span<std::byte> data);

 private:
  template <class Stored, class Wanted>
  void convert(std::span<const std::byte> data, Wanted* values);
  void advance();

  NpyHeader header_;
  Array& array_;
  std::int64_t offset_ = 0;  // Where the next element goes.
  Shape position_;           // The next element's coordinates, kept for Fortran order only.
  Shape strides_;
};

}  // namespace bench::arrays
