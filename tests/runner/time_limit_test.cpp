#include "runner/time_limit.hpp"

#include <gtest/gtest.h>

namespace bench::runner {
namespace {

// How many whole seconds pass before the limit expires, up to a day.
int seconds_allowed(TimeLimit limit) {
  int seconds = 0;
  for (limit.advance(1); !limit.has_expired() && seconds < 86'400; ++seconds) limit.advance(1);
  return seconds;
}

TEST(TimeLimit, TheDefaultIsGenerousAndGrowsWithTheWork) {
  Job job;
  job.planned.spec.device.kind = DeviceKind::cpu;
  EXPECT_EQ(seconds_allowed(TimeLimit(job)), 120);
  job.planned.work.flops = 1e10;
  EXPECT_EQ(seconds_allowed(TimeLimit(job)), 320);
}

TEST(TimeLimit, TheWorkersEstimateExtendsOnlyTheDefault) {
  Job job;
  TimeLimit by_default(job);
  by_default.note({"timing", 100});
  EXPECT_EQ(seconds_allowed(by_default), 2120);

  job.method.timeout_s = 5;
  TimeLimit given(job);
  given.note({"timing", 100});
  EXPECT_EQ(seconds_allowed(given), 5);
  EXPECT_EQ(given.reason(),
            "timed out after 5.00 s, in the phase 'timing'; if it is only slow, raise --timeout");
}

TEST(TimeLimit, TimeSpentSuspendedDoesNotCount) {
  TimeLimit limit{Job()};
  limit.advance(3600);
  EXPECT_FALSE(limit.has_expired());
}

TEST(TimeLimit, AProfiledCaseHasNoDefaultLimit) {
  Job job;
  job.method.profile = true;
  EXPECT_EQ(seconds_allowed(TimeLimit(job)), 86'400);
}

}  // namespace
}  // namespace bench::runner
