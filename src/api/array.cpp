#include "bench/array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "api/guard_bands.hpp"
#include "bench/errors.hpp"

namespace bench {
namespace {

constexpr std::size_t kCacheLineBytes = 64;
constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Huge pages take TLB misses, and the luck of which physical pages collide in the cache, out of
// the timings.
std::byte* allocate(std::size_t bytes) {
  const bool huge = bytes >= kHugePageBytes;
  const std::size_t guarded = kGuardBytes + std::max<std::size_t>(bytes, 1) + kGuardBytes;
  void* block = nullptr;
  if (posix_memalign(&block, huge ? kHugePageBytes : kCacheLineBytes, guarded) != 0)
    throw std::bad_alloc();
  if (huge) madvise(block, guarded, MADV_HUGEPAGE);
  std::byte* data = static_cast<std::byte*>(block) + kGuardBytes;
  std::fill_n(data - kGuardBytes, kGuardBytes, kGuardByte);
  std::fill_n(data + bytes, kGuardBytes, kGuardByte);
  return data;
}

}  // namespace

std::int64_t product(const Shape& factors) {
  std::int64_t total = 1;
  for (const std::int64_t factor : factors) {
    if (__builtin_mul_overflow(total, factor, &total)) {
      throw InputError("size too large: the product of " + to_string(factors) +
                       " overflows 64 bits");
    }
  }
  return total;
}

std::int64_t sum(std::initializer_list<std::int64_t> terms) {
  std::int64_t total = 0;
  for (const std::int64_t term : terms) {
    if (__builtin_add_overflow(total, term, &total)) {
      throw InputError("size too large: the sum of " + to_string(Shape(terms)) +
                       " overflows 64 bits");
    }
  }
  return total;
}

std::int64_t byte_count(DType dtype, const Shape& shape) {
  const auto element_bytes = visit_dtype(dtype, [](auto element) { return sizeof(element); });
  return product({product(shape), static_cast<std::int64_t>(element_bytes)});
}

std::string to_string(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t extent : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(extent);
  }
  return text + "]";
}

Shape coordinates(std::int64_t index, const Shape& shape) {
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    position[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return position;
}

Array::Array(DType dtype, Shape shape)
    : dtype_(dtype),
      shape_(std::move(shape)),
      size_(product(shape_)),
      byte_count_(static_cast<std::size_t>(byte_count(dtype, shape_))),
      data_(allocate(byte_count_)) {}

void Array::Free::operator()(std::byte* data) const { std::free(data - kGuardBytes); }

Array resized(const Array& array, Shape shape) {
  Array result(array.dtype(), std::move(shape));
  const std::span<const std::byte> from = array.bytes();
  const std::span<std::byte> to = result.bytes();
  if (from.empty() && !to.empty()) throw std::logic_error("an empty array cannot be repeated");
  for (std::size_t at = 0; at < to.size(); at += from.size()) {
    std::copy_n(from.begin(), std::min(from.size(), to.size() - at), &to[at]);
  }
  return result;
}

}  // namespace bench
