#include "kernels/common/cpu_parallel.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <thread>

namespace bench::kernels::cpu {
namespace {

TEST(Parallel, ASmallRegionBetweenLargeOnesStartsNoThreads) {
  const auto thread_ids = [](int parts) {
    std::array<pid_t, 4> ids{};
    parallel(parts, [&](int part) { ids.at(part) = gettid(); });
    return ids;
  };
  // A thread of its own has a team of its own.
  std::thread([&] {
    omp_set_num_threads(4);
    const auto first = thread_ids(4);
    EXPECT_EQ(thread_ids(2), (std::array{first[0], first[1], 0, 0}));
    EXPECT_EQ(thread_ids(4), first);
    for (int i = 0; i < 1000; ++i) team_for(2);
    EXPECT_EQ(team_for(2), 2);
  }).join();
}

TEST(Parallel, ACaseWithFewerThreadsKeepsNoSpareOnes) {
  std::thread([] {
    omp_set_num_threads(4);
    EXPECT_EQ(team_for(4), 4);
    omp_set_num_threads(3);
    EXPECT_EQ(team_for(3), 3);
    EXPECT_EQ(team_for(2), 3);
  }).join();
}

}  // namespace
}  // namespace bench::kernels::cpu
