// An array seen as a list of real numbers, in which a complex element counts as two.
#pragma once

#include <complex>
#include <span>
#include <type_traits>

#include "bench/array.hpp"

namespace bench::harness {

template <class T>
std::span<T> as_values(T* data, std::int64_t size) {
  return {data, static_cast<std::size_t>(size)};
}

template <class T>
std::span<T> as_values(std::complex<T>* data, std::int64_t size) {
  return as_values(reinterpret_cast<T*>(data), 2 * size);
}

template <class T>
std::span<const T> as_values(const std::complex<T>* data, std::int64_t size) {
  return as_values(reinterpret_cast<const T*>(data), 2 * size);
}

/// Calls `function` with a span of the array's numbers, which are constant if the array is.
template <class SomeArray, class Function>
auto with_values(SomeArray& array, const Function& function) {
  return visit_dtype(array.dtype(), [&]<class T>(T) {
    return function(as_values(array.template data<T>(), array.size()));
  });
}

/// The same for an array of floating-point numbers. With any other, it does nothing.
template <class Function>
void with_real_values(Array& array, const Function& function) {
  with_values(array, [&]<class T>(std::span<T> values) {
    if constexpr (!std::is_integral_v<T>) function(values);
  });
}

inline std::int64_t value_count(const Array& array) {
  return with_values(array, [](auto values) -> std::int64_t { return std::ssize(values); });
}

inline bool holds_integers(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) { return std::is_integral_v<T>; });
}

}  // namespace bench::harness
