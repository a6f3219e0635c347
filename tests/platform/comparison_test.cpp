#include <array>

#include "support/devices.hpp"
#include "support/numbers.hpp"

namespace bench {
namespace {

class ComparisonKernel : public testing::DeviceTest {
 protected:
  platform::Fingerprint fingerprint(const std::vector<std::uint8_t>& bytes, std::size_t skipped) {
    const platform::Memory memory = upload(bytes);
    const std::span all(static_cast<std::byte*>(memory.get()), bytes.size());
    return device->fingerprint(std::array{all.subspan(skipped, all.size() - 2 * skipped)});
  }

  template <class T>
  platform::Distance distance(platform::Real type, const std::vector<T>& found,
                              const std::vector<T>& accepted, float last_scale = 1) {
    std::vector<float> scales(found.size(), 1);
    scales.back() = last_scale;
    return device->distance({type, upload(found).get(), upload(accepted).get(),
                             static_cast<const float*>(upload(scales).get()), std::ssize(found)});
  }

  template <class T>
  void expect_distances(platform::Real type) {
    for (const std::int64_t count : {1, 31, 32, 33, 1000, 300'007}) {
      const std::vector<T> accepted(count, -2);
      EXPECT_EQ(distance(type, accepted, accepted).worst_element, 0);
      std::vector<T> found = accepted;
      found.back() = -3;
      const platform::Distance apart = distance(type, found, accepted, 6);
      EXPECT_NEAR(apart.whole(), 0.5 / std::sqrt(count), 1e-12);
      EXPECT_EQ(apart.worst_element, 1.0 / (2 + 6));
    }
  }

  std::mt19937 random{1};
};

TEST_P(ComparisonKernel, AFingerprintShowsEveryBitOfItsRegionAndNoOther) {
  for (const std::int64_t size : {1, 2, 15, 16, 17, 47, 4099, 5'000'011}) {
    const std::int64_t skipped = testing::between(random, 1, 16);
    std::vector<std::uint8_t> bytes(size + 2 * skipped);
    const platform::Fingerprint before = fingerprint(bytes, skipped);
    for (const std::int64_t at : {std::int64_t{-1}, std::int64_t{0},
                                  testing::between(random, 0, size - 1), size - 1, size}) {
      bytes[skipped + at] = 1 << testing::between(random, 0, 7);
      EXPECT_EQ(fingerprint(bytes, skipped) == before, at < 0 || at == size) << size << " " << at;
      bytes[skipped + at] = 0;
    }
  }
}

TEST_P(ComparisonKernel, AFingerprintShowsAChangeOfOrder) {
  std::vector<std::uint8_t> bytes(1 << 16);
  bytes[8] = 1;
  const platform::Fingerprint before = fingerprint(bytes, 0);
  for (const std::size_t at : {0, 24, 8 + (1 << 14)}) {
    std::swap(bytes[8], bytes[at]);
    EXPECT_NE(fingerprint(bytes, 0), before);
    std::swap(bytes[8], bytes[at]);
  }
  const platform::Memory memory = upload(bytes);
  const std::span all(static_cast<std::byte*>(memory.get()), bytes.size());
  EXPECT_NE(device->fingerprint(std::array{all.first(64), all.last(64)}),
            device->fingerprint(std::array{all.last(64), all.first(64)}));
}

TEST_P(ComparisonKernel, ADistanceIsOfTheWholeAndOfTheWorstElement) {
  expect_distances<Float16>(platform::Real::float16);
  expect_distances<BFloat16>(platform::Real::bfloat16);
  expect_distances<float>(platform::Real::float32);
  expect_distances<double>(platform::Real::float64);
}

TEST_P(ComparisonKernel, OnlyEqualInfinitiesAreNoDistanceApart) {
  const platform::Real type = platform::Real::float64;
  const std::vector<double> accepted{1, -HUGE_VAL, 0};
  EXPECT_EQ(distance<double>(type, {1.5, -HUGE_VAL, 0}, accepted).whole(), 0.5);
  for (const double wrong : {HUGE_VAL, std::nan(""), -1e30})
    EXPECT_EQ(distance<double>(type, {1, wrong, 0}, accepted).worst_element, HUGE_VAL);
}

BENCH_ON_EACH_DEVICE(ComparisonKernel);

}  // namespace
}  // namespace bench
