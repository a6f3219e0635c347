#include "analysis/threshold.hpp"

#include <gtest/gtest.h>

#include <random>

#include "analysis/case_labels.hpp"
#include "analysis/search.hpp"
#include "support/results.hpp"
#include "text/strings.hpp"

namespace bench::analysis {
namespace {

using testing::made_up;

std::vector<ThresholdRow> rows_over_m(const std::vector<Result>& results) {
  return threshold_rows(results, pair_up(results, {{"cpu"}, {"cuda:0"}}), {"m", {"m"}});
}

// A takes 10 at each of the sizes 1, 2, 3 and so on.
std::vector<Result> against_ten(const std::vector<double>& b_s) {
  std::vector<Result> results;
  for (std::int64_t size = std::ssize(b_s); size > 0; --size) {
    results.push_back(made_up("cpu", size, 10));
    results.push_back(made_up("cuda:0", size, b_s[size - 1]));
  }
  return results;
}

double crossover_of(const std::vector<Result>& results) {
  const ThresholdRow row = rows_over_m(results).at(0);
  return row.crossover() != nullptr ? row.crossover()->position() : -1;
}

TEST(Threshold, BMustWinAtEveryLargerSize) {
  EXPECT_EQ(crossover_of(against_ten({20, 9, 11, 11, 8, 7})), 5);
  EXPECT_EQ(crossover_of(against_ten({9, 8, 7})), 1);
  EXPECT_EQ(crossover_of(against_ten({9, 8, 11})), -1);
  EXPECT_EQ(crossover_of(against_ten({8, 9.95, 7})), 3) << "a tie is not a win";
}

TEST(Threshold, AFailureIsNotAWinAndAnImpossibleCaseIsNoLoss) {
  std::vector<Result> results = against_ten({11, 9, 8});
  results[1].skip(SkipCause::impossible, "too large");
  EXPECT_EQ(crossover_of(results), 2);
  results[1].fail("out of memory");
  EXPECT_EQ(crossover_of(results), -1);
}

TEST(Threshold, GoesByTheHostsClockAndCountsTheUpload) {
  Result gpu = made_up("cuda:0", 1, 8);
  gpu.timings->time_s = testing::steady_at(1);
  gpu.timings->setup_s = 101;
  const ThresholdPoint found = compare_pair(made_up("cpu", 1, 10), gpu);
  EXPECT_EQ(found.speedup(), 1.25);
  EXPECT_EQ(found.payback_calls, 51);
  EXPECT_FALSE(compare_pair(made_up("cpu", 1, 7), gpu).payback_calls);
}

TEST(Threshold, ASettingOfOneDeviceMakesRows) {
  std::vector<Result> results = against_ten({9, 8});
  for (Result pinned : {made_up("cuda:0", 1, 12), made_up("cuda:0", 2, 9)}) {
    pinned.spec.settings.transfer = Transfer::pinned;
    results.push_back(pinned);
  }
  const std::vector<ThresholdRow> rows = rows_over_m(results);
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].crossover()->position(), 1);
  EXPECT_EQ(rows[1].crossover()->position(), 2);
}

TEST(Threshold, CoresPairByThreadsOnlyWhereThoseAreSwept) {
  const auto on = [](const char* device, int threads) {
    Result result = made_up(device, 1, 1);
    result.spec.settings.threads = threads;
    return result;
  };
  EXPECT_EQ(pair_up({on("cpu:0", 1), on("cpu", 2)}, {{"cpu:0"}, {"cpu"}}),
            (std::vector<Pair>{{0, 1}}));
  EXPECT_EQ(
      pair_up({on("cpu:0", 1), on("cpu:0", 2), on("cpu", 1), on("cpu", 2)}, {{"cpu:0"}, {"cpu"}}),
      (std::vector<Pair>{{0, 2}, {1, 3}}));
}

TEST(Threshold, PickChoosesTheFirstThatTheFastestDoesNotClearlyBeat) {
  const auto pick_among = [](const std::vector<double>& times_s) {
    std::vector<PickCandidate> candidates;
    for (const double time_s : times_s) {
      const Result result = made_up("cpu", 1, time_s);
      candidates.push_back(
          {"", time_s > 0 ? result : testing::without_time(result, Status::failed)});
    }
    const Pick pick = choose(candidates, Cost::time);
    return std::pair(pick.chosen ? static_cast<int>(*pick.chosen) : -1, pick.tie);
  };
  EXPECT_EQ(pick_among({3, 0, 1, 2}), std::pair(2, false));
  EXPECT_EQ(pick_among({3, 1.001, 1, 2}), std::pair(1, true));
  EXPECT_EQ(pick_among({5}), std::pair(0, false));
  EXPECT_EQ(pick_among({0, 0}), std::pair(-1, false));
}

TEST(Threshold, FindsTheLastSweptAxis) {
  std::vector<Result> results;
  for (const std::int64_t size : {1, 2}) {
    for (const std::int64_t k : {3, 4})
      results.push_back(made_up("cpu", {{"m", size}, {"n", size}, {"k", k}, {"x", 0.5}}, 1));
  }
  const std::vector<Parameter> declared{{.name = "size", .sets = {"m", "n", "k"}}};
  const auto axis = [&](const std::string& name, const std::vector<std::string>& command) {
    const SweepAxis over = find_axis(analysis::specs_of(results), name, declared, command);
    return over.name + ":" + join(over.members, ",");
  };
  EXPECT_EQ(axis("", {}), "k:k");
  EXPECT_EQ(axis("", {"k", "size"}), "size:m,n");
  EXPECT_EQ(axis("n", {}), "n:m,n");
  EXPECT_EQ(axis("y", {}), ":");
}

ThresholdRow searched(const Value& low, const Value& high,
                      const std::function<bool(double)>& b_wins) {
  ThresholdRow row;
  const auto measure = [&](const Value& size) {
    ThresholdPoint found{size};
    found.winner = b_wins(found.position()) ? Winner::b : Winner::a;
    row.points.push_back(found);
    std::ranges::sort(row.points, {}, &ThresholdPoint::position);
  };
  measure(low);
  measure(high);
  while (const std::optional<Value> size = next_size(row)) measure(*size);
  return row;
}

TEST(Search, FindsAnyStepInFewProbesAndConfirmsBothSides) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const double step = std::round(std::exp2(std::uniform_real_distribution(5.0, 12.0)(random)));
    const ThresholdRow row =
        searched(std::int64_t{16}, std::int64_t{8192}, [&](double size) { return size >= step; });
    const double found = row.crossover()->position();
    EXPECT_GE(found, step);
    EXPECT_LE(found, step * 1.031);
    EXPECT_LE(row.points.size(), 14U);
    for (const Interval side : {Interval{0.7 * found, 0.9 * found}, {1.08 * found, 1.25 * found}}) {
      EXPECT_TRUE(std::ranges::any_of(row.points, [&](const ThresholdPoint& tried) {
        return side.overlaps({tried.position(), tried.position()});
      }));
    }
  }
}

TEST(Search, MovesOnPastAFalseStart) {
  const ThresholdRow row = searched(std::int64_t{16}, std::int64_t{8192}, [](double size) {
    return size >= 800 || (size >= 350 && size < 450);
  });
  EXPECT_NEAR(row.crossover()->position(), 812, 12);
}

TEST(Search, StopsAtTheEndsAndTakesReals) {
  EXPECT_EQ(searched(0.0, 1.0, [](double) { return false; }).points.size(), 2U);
  EXPECT_EQ(searched(0.0, 1.0, [](double) { return true; }).crossover()->position(), 0);
  EXPECT_NEAR(searched(0.0, 1.0, [](double x) { return x > 0.02; }).crossover()->position(), 0.0203,
              0.0004);
}

}  // namespace
}  // namespace bench::analysis
