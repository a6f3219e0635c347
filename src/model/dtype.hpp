#pragma once

#include <array>

#include "bench/array.hpp"
#include "text/names.hpp"

namespace bench {

/// NumPy and PyTorch have the same names.
template <>
inline constexpr std::array kNames<DType>{
    "bool",      "uint16",     "uint32",  "int32",    "int64", "float32", "float64",
    "complex64", "complex128", "float16", "bfloat16", "int8",  "uint8"};

}  // namespace bench
