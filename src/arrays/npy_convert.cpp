#include "arrays/npy_convert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "bench/errors.hpp"

namespace bench::arrays {
namespace {

template <class T>
constexpr bool kIsComplex = false;
template <class T>
constexpr bool kIsComplex<std::complex<T>> = true;

template <class T>
T widen(T value) {
  return value;
}

float widen(Float16 half) { return half; }

// Converts `value` into `result`. Returns false if the value is not finite, or if the conversion
// would change it by more than floating-point rounding.
template <class From, class To>
bool narrow(From value, To& result) {
  if constexpr (kIsComplex<To>) {
    typename To::value_type real = 0;
    typename To::value_type imaginary = 0;
    bool fits = false;
    if constexpr (kIsComplex<From>) {
      fits = narrow(value.real(), real) && narrow(value.imag(), imaginary);
    } else {
      fits = narrow(value, real);
    }
    result = {real, imaginary};
    return fits;
  } else if constexpr (kIsComplex<From>) {
    return false;
  } else if constexpr (std::is_floating_point_v<To> || kIsHalfFloat<To>) {
    result = static_cast<To>(value);
    return std::isfinite(result);
  } else {
    const auto exact = static_cast<long double>(value);
    const bool in_range =
        exact >= std::numeric_limits<To>::min() && exact <= std::numeric_limits<To>::max();
    result = in_range ? static_cast<To>(exact) : 0;
    return in_range && result == exact;
  }
}

template <class T>
std::string show(T value) {
  if constexpr (kIsComplex<T>) {
    return fmt::format("({} + {}j)", show(value.real()), show(value.imag()));
  } else {
    return fmt::format("{}", static_cast<double>(value));
  }
}

const char* requirement(DType dtype) {
  switch (dtype) {
    case DType::boolean: return "0 or 1";
    case DType::uint16: return "an unsigned 16-bit integer";
    case DType::uint32: return "an unsigned 32-bit integer";
    case DType::int32: return "a 32-bit integer";
    case DType::int64: return "a 64-bit integer";
    case DType::float32: return "a finite float32";
    case DType::float64: return "a finite float64";
    case DType::float16: return "a finite float16";
    case DType::bfloat16: return "a finite bfloat16";
    case DType::int8: return "an 8-bit integer";
    case DType::uint8: return "an unsigned 8-bit integer";
    default: return "a finite complex number";
  }
}

// Calls `function` with a value of whichever of `Types` has this size. Returns false if none has.
template <class... Types, class Function>
bool with_size(int bytes, const Function& function) {
  return ((static_cast<int>(sizeof(Types)) == bytes && (function(Types{}), true)) || ...);
}

template <class Function>
bool with_stored_type(const NpyHeader& header, const Function& function) {
  using std::complex;
  const int bytes = header.element_bytes;
  switch (header.kind) {
    case 'f': return with_size<Float16, float, double, long double>(bytes, function);
    case 'c':
      return with_size<complex<float>, complex<double>, complex<long double>>(bytes, function);
    case 'i':
      return with_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes, function);
    default:
      return with_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes, function);
  }
}

}  // namespace

NpyConverter::NpyConverter(NpyHeader header, Array& array)
    : header_(std::move(header)),
      array_(array),
      position_(header_.shape.size()),
      strides_(header_.shape.size(), 1) {
  for (std::size_t axis = strides_.size(); axis-- > 1;) {
    strides_[axis - 1] = strides_[axis] * header_.shape[axis];
  }
}

void NpyConverter::append(std::span<std::byte> data) {
  if (header_.swapped) {
    const int part_bytes = header_.element_bytes / (header_.kind == 'c' ? 2 : 1);
    for (auto part = data.begin(); part != data.end(); part += part_bytes) {
      std::reverse(part, part + part_bytes);
    }
  }
  const bool known = with_stored_type(header_, [&]<class Stored>(Stored) {
    visit_dtype(array_.dtype(),
                [&]<class Wanted>(Wanted) { convert<Stored>(data, array_.data<Wanted>()); });
  });
  if (!known) throw InputError("this machine has no numbers of its type");
}

template <class Stored, class Wanted>
void NpyConverter::convert(std::span<const std::byte> data, Wanted* values) {
  for (std::size_t at = 0; at < data.size(); at += sizeof(Stored), advance()) {
    Stored stored;
    std::memcpy(&stored, &data[at], sizeof(Stored));
    bool fits = narrow(widen(stored), values[offset_]);
    if constexpr (std::is_same_v<Wanted, std::uint8_t>)
      fits = fits && (array_.dtype() != DType::boolean || values[offset_] <= 1);
    if (!fits) {
      throw InputError(fmt::format("the value at {} is {}, not {}",
                                   to_string(coordinates(offset_, header_.shape)),
                                   show(widen(stored)), requirement(array_.dtype())));
    }
  }
}

void NpyConverter::advance() {
  if (!header_.fortran_order) {
    ++offset_;
    return;
  }
  for (std::size_t axis = 0; axis < position_.size(); ++axis) {
    offset_ += strides_[axis];
    if (++position_[axis] < header_.shape[axis]) return;
    offset_ -= strides_[axis] * header_.shape[axis];
    position_[axis] = 0;
  }
}

}  // namespace bench::arrays
