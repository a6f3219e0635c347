#include "platform/cpu/scheduler.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include "files/temporary_folder.hpp"

namespace bench::platform {
namespace {

// A second in which a thread on each of CPUs 0 and 1 ran and waited for so long.
CpuTimes second_with(ThreadTimes first, ThreadTimes second) {
  second.last_cpu = 1;
  return {1, first.ran_s + second.ran_s, {{10, first}, {11, second}}};
}

TEST(TimeWithoutCpu, IsThatOfTheWorstServedThread) {
  EXPECT_EQ(time_without_cpu_s(second_with({1, 0}, {0.5, 0.5}), 2), 0.5);
}

TEST(TimeWithoutCpu, LeavesOutSleepAndWaitsForTheProcessItself) {
  EXPECT_EQ(time_without_cpu_s(second_with({0.25, 0}, {0, 0}), 2), 0);
  EXPECT_EQ(time_without_cpu_s(second_with({0.5, 0.5}, {0.5, 0.5}), 1), 0);
}

TEST(TimeWithoutCpu, CountsWhatAHostTookOnlyFromCpusInUse) {
  CpuTimes stretch = second_with({0.7, 0}, {0, 0});
  stretch.stolen_s = {{0, 0.3}, {1, 0.9}};
  EXPECT_NEAR(time_without_cpu_s(stretch, 2).value(), 0.3, 0.011);
}

TEST(TimeWithoutCpu, IsUnknownIfTheKernelCountsNeitherWaitsNorThrottling) {
  CpuTimes stretch = second_with({0.5}, {0.5});
  EXPECT_FALSE(time_without_cpu_s(stretch, 2));
  stretch.throttled_s = 1;
  EXPECT_EQ(time_without_cpu_s(stretch, 2), 0.5);
}

TEST(CpuTimes, AStretchHasAllTheTimeOfAThreadThatBeganInIt) {
  const CpuTimes earlier{1, 1, {{10, {1, 2}}, {12, {1, 1}}}, {{0, 5}}};
  const CpuTimes stretch = CpuTimes{4, 5, {{10, {3, 3}}, {11, {2, 1}}}, {{0, 6}}}.since(earlier);
  EXPECT_EQ(stretch.elapsed_s, 3);
  EXPECT_EQ(stretch.threads.size(), 2U);
  EXPECT_EQ(stretch.threads.at(10).waited_s, 1);
  EXPECT_EQ(stretch.threads.at(11).ran_s, 2);
  EXPECT_EQ(stretch.stolen_s.at(0), 1);
}

TEST(CpuTimes, AreReadForThisThreadAndItsCgroup) {
  const TemporaryFolder root;
  root.write("fs/cgroup/cpu.stat", "nr_throttled 7\nthrottled_usec 2000000\n");
  const CpuTimes times = read_cpu_times(root.path());
  EXPECT_GE(times.throttled_s, 2);
  EXPECT_GT(times.threads.at(gettid()).ran_s, 0);
}

}  // namespace
}  // namespace bench::platform
