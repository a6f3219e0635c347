#include "harness/check/check_pace.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace bench::harness {
namespace {

// Returns when each check begins, in a minute of bursts of 10 ms. `cost_s` is given its number.
std::vector<double> check_times(const std::function<double(std::size_t)>& cost_s) {
  CheckPace pace;
  std::vector<double> times;
  double now_s = 0;
  while (now_s < 60) {
    now_s += 0.01;
    if (!pace.is_due(now_s)) continue;
    const double spent_s = cost_s(times.size());
    times.push_back(now_s);
    pace.note(now_s, spent_s);
    now_s += spent_s;
  }
  return times;
}

TEST(CheckPace, ChecksTakeAHundredthOfTheTime) {
  const std::vector<double> times = check_times([](std::size_t) { return 0.005; });
  EXPECT_NEAR(static_cast<double>(times.size()) * 0.005, 0.6, 0.02);
}

TEST(CheckPace, OneSlowCheckDoesNotPutOffTheNext) {
  for (const std::size_t slow : {0, 1, 20}) {
    const std::vector<double> times =
        check_times([=](std::size_t number) { return number == slow ? 2 : 0.001; });
    EXPECT_LT(times.at(slow + 1) - times.at(slow), 2.2) << slow;
    EXPECT_LT(times.at(slow + 2) - times.at(slow + 1), 0.2) << slow;
  }
}

TEST(CheckPace, ChecksThatStaySlowBecomeRare) {
  const std::vector<double> times =
      check_times([](std::size_t number) { return number < 10 ? 0.001 : 0.1; });
  EXPECT_NEAR(times.at(12) - times.at(11), 10, 0.02);
}

}  // namespace
}  // namespace bench::harness
