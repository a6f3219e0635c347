#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bench/half.hpp"

namespace bench {

/// Element types. A `boolean` is one byte that holds 0 or 1, and is accessed as `std::uint8_t`.
enum class DType {
  boolean,
  uint16,
  uint32,
  int32,
  int64,
  float32,
  float64,
  complex64,
  complex128,
  float16,
  bfloat16,
  int8,
  uint8,
};

using Shape = std::vector<std::int64_t>;

/// Calls `function` with a value of the C++ type that stores `dtype`.
template <class Function>
decltype(auto) visit_dtype(DType dtype, Function&& function) {
  switch (dtype) {
    case DType::boolean:
    case DType::uint8: return function(std::uint8_t{});
    case DType::uint16: return function(std::uint16_t{});
    case DType::uint32: return function(std::uint32_t{});
    case DType::int32: return function(std::int32_t{});
    case DType::int64: return function(std::int64_t{});
    case DType::float32: return function(float{});
    case DType::float64: return function(double{});
    case DType::complex64: return function(std::complex<float>{});
    case DType::complex128: return function(std::complex<double>{});
    case DType::float16: return function(Float16{});
    case DType::bfloat16: return function(BFloat16{});
    case DType::int8: return function(std::int8_t{});
  }
  throw std::logic_error("unknown element type");
}

/// Throws `std::logic_error` unless `T` is the type that stores `dtype`.
template <class T>
void require_dtype(DType dtype) {
  if (!visit_dtype(dtype, []<class Stored>(Stored) { return std::is_same_v<Stored, T>; })) {
    throw std::logic_error("an array was accessed as a type other than its own");
  }
}

/// The product and the sum of sizes. Both throw `InputError` on overflow.
std::int64_t product(const Shape& factors);
std::int64_t sum(std::initializer_list<std::int64_t> terms);

std::int64_t byte_count(DType dtype, const Shape& shape);

/// "[3, 5, 21]"
std::string to_string(const Shape& shape);

/// The coordinates of the element that is `index` places into a row-major array.
Shape coordinates(std::int64_t index, const Shape& shape);

/// A row-major array in host memory, aligned for any SIMD access. It starts uninitialised.
class Array {
 public:
  Array(DType dtype, Shape shape);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::span<std::byte> bytes() { return {data_.get(), byte_count_}; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return {data_.get(), byte_count_}; }

  template <class T>
  [[nodiscard]] T* data() {
    require_dtype<T>(dtype_);
    return reinterpret_cast<T*>(data_.get());
  }

  template <class T>
  [[nodiscard]] const T* data() const {
    require_dtype<T>(dtype_);
    return reinterpret_cast<const T*>(data_.get());
  }

 private:
  struct Free {
    void operator()(std::byte* data) const;
  };

  DType dtype_;
  Shape shape_;
  std::int64_t size_;
  std::size_t byte_count_;
  std::unique_ptr<std::byte, Free> data_;
};

/// An array of `shape` that holds the elements of `array` in order, cut short or repeated to fill
/// it.
Array resized(const Array& array, Shape shape);

using Arrays = std::map<std::string, Array, std::less<>>;

}  // namespace bench
