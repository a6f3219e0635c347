// The header of NumPy's .npy format, which is a Python dictionary literal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "bench/array.hpp"

namespace bench::arrays {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  char kind = 'f';  ///< b, i, u, f or c, as in NumPy.
  int element_bytes = 4;
  bool swapped = false;  ///< Not in this machine's byte order.
  bool fortran_order = false;
  Shape shape;
};

/// Throws `InputError` for a malformed dictionary and for elements that are not numbers.
NpyHeader parse_npy_header(std::string_view dictionary);

/// Everything that comes before the data in a .npy file.
std::string npy_preamble(DType dtype, const Shape& shape);

}  // namespace bench::arrays
