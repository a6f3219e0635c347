#include "analysis/speedup.hpp"

#include <gtest/gtest.h>

namespace bench::analysis {
namespace {

using Ratios = std::vector<std::optional<double>>;

Result timed(const char* device, std::int64_t size, const char* layout, double device_s,
             double host_s) {
  Result result;
  result.spec.device.id = device;
  result.spec.params.set("size", size);
  result.spec.params.set("layout", layout);
  result.timings.emplace();
  result.timings->time_s.median = device_s;
  result.timings->host_time_s.median = host_s;
  return result;
}

Ratios ratios(const std::vector<Result>& results) {
  return speedups(results, {{.name = "size"}, {.name = "layout", .variant = true}});
}

TEST(Speedup, ComparesVariantsOfOneProblemAndNothingElse) {
  EXPECT_EQ(ratios({timed("cuda:0", 1, "a", 8, 9), timed("cuda:0", 1, "b", 2, 3),
                    timed("cuda:0", 2, "a", 1, 2)}),
            (Ratios{1, 4, std::nullopt}));
}

TEST(Speedup, AcrossDevicesUsesHostTimeAndPassesOverFailures) {
  Result failed = timed("cpu", 1, "a", 1, 1);
  failed.fail("wrong");
  EXPECT_EQ(ratios({failed, timed("cpu", 1, "b", 8, 8), timed("cuda:0", 1, "b", 1, 4)}),
            (Ratios{std::nullopt, 1, 2}));
}

}  // namespace
}  // namespace bench::analysis
