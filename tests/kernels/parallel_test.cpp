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
    const auto first = thread_ids(4);
    EXPECT_EQ(thread_ids(2), (std::array{first[0], first[1], 0, 0}));
    EXPECT_EQ(thread_ids(4), first);
    for (int i = 0; i < 1000; ++i) team_for(2);
    EXPECT_EQ(team_for(2), 2);
  }).join();
}

}  // namespace
}  // namespace bench::kernels::cpu
