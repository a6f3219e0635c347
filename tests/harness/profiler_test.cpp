#include "harness/profiler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace bench::harness {
namespace {

platform::TracedCall traced_kernel(const char* name, double start_s, double end_s,
                                   std::int64_t blocks = 1) {
  return {name, Activity::kernel, LaunchShape{{blocks, 1, 1}, {32, 1, 1}, 16, 0}, start_s, end_s};
}

TEST(Profile, GivesMeansForARunWithTheLongestFirst) {
  const Profile profile = profile_of(
      {{traced_kernel("a", 0, 1), traced_kernel("b", 2, 6), traced_kernel("a", 7, 8)},
       {traced_kernel("a", 10, 11), traced_kernel("b", 12, 20), traced_kernel("a", 21, 22)}});
  EXPECT_EQ(profile.runs, 2);
  EXPECT_EQ(profile.time_s, 8);
  ASSERT_EQ(profile.entries.size(), 2);
  EXPECT_EQ(profile.entries[0].name, "b");
  EXPECT_EQ(profile.entries[0].calls, 1);
  EXPECT_EQ(profile.entries[0].share, 0.75);
  EXPECT_EQ(profile.entries[1].calls, 2);
  EXPECT_EQ(profile.entries[1].time_s, 2);
}

TEST(Profile, LeavesOutAStalledRun) {
  const TracedRun usual{traced_kernel("a", 0, 2)};
  const Profile profile = profile_of({usual, {traced_kernel("a", 0, 50)}, usual});
  EXPECT_EQ(profile.runs, 2);
  EXPECT_EQ(profile.time_s, 2);
}

TEST(Profile, KeepsAKernelsShapesApart) {
  const Profile profile = profile_of({{traced_kernel("a", 0, 1, 8), traced_kernel("a", 1, 4, 64)}});
  ASSERT_EQ(profile.entries.size(), 2);
  EXPECT_EQ(profile.entries[0].launch->grid[0], 64);
  EXPECT_EQ(profile.entries[1].launch->grid[0], 8);
}

TEST(Profile, AKernelThatStartsEarlyToWaitIsNotChargedForTheWait) {
  const Profile profile =
      profile_of({{traced_kernel("waits", 1, 12), traced_kernel("works", 0, 10)}});
  EXPECT_EQ(profile.entries[0].name, "works");
  EXPECT_EQ(profile.entries[0].time_s, 10);
  EXPECT_EQ(profile.entries[1].time_s, 2);
}

TEST(Profile, EntriesAddUpToTheBusyTimeHoweverCallsOverlap) {
  constexpr int kTicks = 100;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::array<bool, kTicks> busy{};
    std::vector<platform::TracedCall> calls;
    for (unsigned i = 0; i <= seed % 12; ++i) {
      const int start = static_cast<int>(random() % (kTicks - 20));
      const int end = start + static_cast<int>(random() % 20);
      std::fill(busy.begin() + start, busy.begin() + end, true);
      calls.push_back(traced_kernel(i % 3 == 0 ? "a" : "b", start, end));
    }
    EXPECT_EQ(profile_of({calls}).time_s, std::ranges::count(busy, true)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace bench::harness
