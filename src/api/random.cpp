#include "bench/random.hpp"

#include <cmath>
#include <type_traits>

namespace bench {
namespace {

constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
constexpr std::int64_t kParallelFrom = 1 << 16;

std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

template <class T>
void fill_values(const Random& random, T* values, std::int64_t count, double low, double high) {
#pragma omp parallel for if (count >= kParallelFrom)
  for (std::int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_integral_v<T>) {
      const double first = std::is_signed_v<T> ? low : std::fmax(low, 0);
      values[i] = static_cast<T>(first + std::floor((high - first + 1) * random.uniform(i)));
    } else {
      values[i] = static_cast<T>(low + (high - low) * random.uniform(i));
    }
  }
}

template <class T>
void fill_values(const Random& random, std::complex<T>* values, std::int64_t count, double low,
                 double high) {
  fill_values(random, reinterpret_cast<T*>(values), 2 * count, low, high);
}

}  // namespace

Random::Random(std::uint64_t seed, std::string_view stream)
    : seed_(seed), key_(mix(seed + kGoldenRatio)) {
  for (const char letter : stream) key_ = mix(key_ + static_cast<unsigned char>(letter));
}

std::uint64_t Random::bits(std::int64_t index) const {
  return mix(key_ + static_cast<std::uint64_t>(index) * kGoldenRatio);
}

double Random::uniform(std::int64_t index) const {
  return static_cast<double>(static_cast<std::int64_t>(bits(index) >> 11)) * 0x1p-53;
}

void Random::fill(Array& array, double low, double high) const {
  visit_dtype(array.dtype(),
              [&]<class T>(T) { fill_values(*this, array.data<T>(), array.size(), low, high); });
}

std::int64_t Random::stratified(std::int64_t part, std::int64_t parts, std::int64_t count) const {
  if (part == 0) return 0;
  if (part == parts - 1) return count - 1;
  const auto edge = [&](std::int64_t i) { return count / parts * i + count % parts * i / parts; };
  const auto width = static_cast<std::uint64_t>(edge(part + 1) - edge(part));
  return edge(part) + static_cast<std::int64_t>(bits(part) % width);
}

}  // namespace bench
