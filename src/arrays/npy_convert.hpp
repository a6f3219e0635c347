#pragma once

#include <cstddef>
#include <span>

#include "arrays/npy_header.hpp"
#include "bench/array.hpp"

namespace bench::arrays {

/// Turns the data of a .npy file, a piece at a time, into a row-major array of another type.
/// Throws `InputError`, with the position, at a value that is not finite or does not convert.
class NpyConverter {
 public:
  NpyConverter(NpyHeader header, Array& array);

  /// Takes the next whole elements, and may overwrite them.
  void append(std::span<std::byte> data);

 private:
  template <class Stored, class Wanted>
  void convert(std::span<const std::byte> data, Wanted* values);
  void advance();

  NpyHeader header_;
  Array& array_;
  std::int64_t offset_ = 0;  // Where the next element goes.
  Shape position_;           // Its coordinates, kept for Fortran order only.
  Shape strides_;
};

}  // namespace bench::arrays
