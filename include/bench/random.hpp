#pragma once

#include <cstdint>
#include <string_view>

#include "bench/array.hpp"

namespace bench {

/// Random numbers addressed by index (SplitMix64), so that the values depend only on the seed and
/// the stream's name: not on the order of the calls, the thread count or the machine.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view stream);

  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  [[nodiscard]] std::uint64_t bits(std::int64_t index) const;

  /// Uniform in [0, 1).
  [[nodiscard]] double uniform(std::int64_t index) const;

  /// Fills `array` uniformly from `low` to `high`; for complex elements, each of the two parts.
  void fill(Array& array, double low, double high) const;

  /// The `part`th of `parts` ascending indices into [0, `count`), one from each of as many equal
  /// stretches. The first is 0 and the last is `count` - 1, because kernels go wrong at the edges.
  [[nodiscard]] std::int64_t stratified(std::int64_t part, std::int64_t parts,
                                        std::int64_t count) const;

 private:
  std::uint64_t seed_;
  std::uint64_t key_;
};

}  // namespace bench
