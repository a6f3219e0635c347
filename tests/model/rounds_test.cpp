#include "model/rounds.hpp"

#include <gtest/gtest.h>

#include "support/results.hpp"

namespace bench {
namespace {

std::vector<Result> rounds_taking(const std::vector<double>& medians_s) {
  std::vector<Result> rounds;
  rounds.reserve(medians_s.size());
  for (const double median_s : medians_s) rounds.push_back(testing::made_up("cpu", 1, median_s));
  return rounds;
}

TEST(Rounds, TheIntervalComesFromTheRoundsAndNotTheirSamples) {
  const Statistics time = combine_rounds(rounds_taking({3, 1, 2, 6, 5, 4})).timings->time_s;
  EXPECT_EQ(time.rounds, (std::vector<double>{3, 1, 2, 6, 5, 4}));
  EXPECT_EQ(time.median, 3.5);
  EXPECT_EQ(time.count, 66);
  EXPECT_EQ(time.ci95->low, 1);
  EXPECT_EQ(time.ci95->high, 6);
  EXPECT_DOUBLE_EQ(time.min, 0.99);
}

TEST(Rounds, OneSlowRoundLeavesTheIntervalAboveZero) {
  const Statistics time = combine_rounds(rounds_taking({10, 10, 10, 10, 100})).timings->time_s;
  EXPECT_NEAR(time.ci95->low, 2.78, 0.01);
}

TEST(Rounds, CanBeAddedToLater) {
  const Result whole = combine_rounds(
      std::vector{combine_rounds(rounds_taking({1, 2})), rounds_taking({3}).front()});
  EXPECT_EQ(whole.timings->time_s.rounds, (std::vector<double>{1, 2, 3}));
}

TEST(Rounds, TheWorstWaitForACpuIsKept) {
  std::vector<Result> rounds = rounds_taking({1, 1, 1});
  rounds[0].cpu_wait_share = 0.5;
  rounds[2].cpu_wait_share = 0.25;
  EXPECT_EQ(combine_rounds(rounds).cpu_wait_share, 0.5);
}

TEST(Rounds, OneWrongAnswerSpoilsThemAll) {
  std::vector<Result> rounds = rounds_taking({1, 1, 1});
  rounds[1].fail("wrong answer");
  EXPECT_EQ(combine_rounds(rounds).status, Status::failed);
  EXPECT_FALSE(combine_rounds(rounds).timings);
}

}  // namespace
}  // namespace bench
