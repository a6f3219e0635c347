#include "analysis/bound.hpp"

#include <gtest/gtest.h>

#include "model/rounds.hpp"
#include "support/results.hpp"

namespace bench::analysis {
namespace {

// Each case takes 100 s, so that a floor in seconds is also a share in percent.
class FindBound : public ::testing::Test {
 protected:
  FindBound() { result.timings->timer = Timer::graph; }

  void expect_bound(Limit by, double floor_s) const {
    const std::optional<Bound> bound = find_bound(result, ceilings);
    ASSERT_TRUE(bound);
    EXPECT_EQ(name_of(bound->by), name_of(by));
    EXPECT_DOUBLE_EQ(bound->floor_s, floor_s);
    EXPECT_DOUBLE_EQ(bound->share, floor_s / 100);
  }

  Result result = testing::made_up("cuda:0", 1, 100);
  Ceilings ceilings{{},
                    {{Ceiling::copy, 8},
                     {Ceiling::read, 10},
                     {Ceiling::fp32, 100},
                     {Ceiling::tf32, 500},
                     {Ceiling::bf16, 1000},
                     {Ceiling::launch, 9},
                     {Ceiling::stream_launch, 3},
                     {Ceiling::graph_launch, 1},
                     {Ceiling::upload, 2},
                     {Ceiling::download, 4},
                     {Ceiling::pageable_upload, 1},
                     {Ceiling::pageable_download, 0.5}}};
};

TEST_F(FindBound, TakesTheLimitThatNeedsLongest) {
  result.work = {4000, 500};
  expect_bound(Limit::memory, 50);
  ceilings.known[Ceiling::copy] = 12.5;
  result.work = {3000, 500};
  expect_bound(Limit::memory, 40);
  result.work = {6000, 500};
  expect_bound(Limit::arithmetic, 60);
}

TEST_F(FindBound, UsesTheRateOfTheArithmeticThatWasUsed) {
  result.work = {6000, 1};
  for (const auto& [name, floor_s] :
       {std::pair{"fp32", 60}, {"tf32", 12}, {"bf16", 6}, {"split", 18}}) {
    result.metrics["arithmetic"] = name;
    expect_bound(Limit::arithmetic, floor_s);
  }
  result = testing::made_up("cpu", 1, 100);
  result.spec.impl = Impl::reference;
  result.work = {3000, 1};
  expect_bound(Limit::arithmetic, 60);
}

TEST_F(FindBound, CodeThatDoesNotNameItsArithmeticMayUseWhatTheCaseAllows) {
  result.work = {6000, 1};
  for (const auto& [name, value, floor_s] : {std::tuple{"precision", "tf32", 12},
                                             {"precision", "split", 18},
                                             {"precision", "high", 60},
                                             {"dtype", "float16", 6},
                                             {"dtype", "bfloat16", 6},
                                             {"dtype", "int32", 60},
                                             {"mode", "tf32", 60}}) {
    SCOPED_TRACE(value);
    result.spec.params = Params({{name, std::string(value)}});
    expect_bound(Limit::arithmetic, floor_s);
  }
  result.spec.params = Params({{"precision", std::string("bf16")}});
  ceilings.known[Ceiling::bf16] = 50;
  expect_bound(Limit::arithmetic, 60);
  ceilings.known.erase(Ceiling::bf16);
  expect_bound(Limit::arithmetic, 60);
}

TEST_F(FindBound, HasNoneForSplitOnACpu) {
  result = testing::made_up("cpu", 1, 100);
  result.work = {6000, 1};
  result.metrics["arithmetic"] = "split";
  EXPECT_FALSE(find_bound(result, ceilings));
}

TEST_F(FindBound, PricesLaunchesAsTheirTimerSeesThem) {
  result.work = {1, 1};
  expect_bound(Limit::launches, 1);
  result.traffic = {5, {}, {}};
  expect_bound(Limit::launches, 5);
  result.timings->timer = Timer::stream;
  expect_bound(Limit::launches, 15);
  result.timings->timer = Timer::host;
  expect_bound(Limit::launches, 21);
  result.spec.device.kind = DeviceKind::cpu;
  expect_bound(Limit::memory, 0.1);
}

TEST_F(FindBound, AddsUpTheTransfers) {
  result.work = {1, 30};
  result.traffic = {{}, 20, 8};
  result.spec.settings.transfer = Transfer::pinned;
  expect_bound(Limit::transfer, 12);
  result.spec.settings.transfer = Transfer::pageable;
  expect_bound(Limit::transfer, 36);
}

TEST_F(FindBound, SaysWhenTheCacheMayBeatMemory) {
  result.work = {1, 3000};
  result.memory.device_bytes = 40;
  result.spec.device.cache_bytes = 50;
  expect_bound(Limit::memory, 300);
  EXPECT_TRUE(find_bound(result, ceilings)->fits_cache);
  result.spec.settings.cache = Cache::cold;
  EXPECT_FALSE(find_bound(result, ceilings)->fits_cache);
  result.spec.settings.cache = Cache::warm;
  result.memory.device_bytes = 60;
  EXPECT_FALSE(find_bound(result, ceilings)->fits_cache);
}

TEST_F(FindBound, DoesNotGuess) {
  EXPECT_FALSE(find_bound(result, ceilings));
  result.work = {1, 500};
  EXPECT_FALSE(find_bound(testing::without_time(result, Status::failed), ceilings));
  ceilings.known.erase(Ceiling::tf32);
  expect_bound(Limit::memory, 50);
  for (const char* arithmetic : {"tf32", "fp64", "int4"}) {
    result.metrics["arithmetic"] = arithmetic;
    EXPECT_FALSE(find_bound(result, ceilings)) << arithmetic;
  }
}

TEST_F(FindBound, TheShareOfSeveralRoundsIsThatOfTheirMedian) {
  Result slow = testing::made_up("cuda:0", 1, 300);
  slow.work = {1, 500};
  slow.bound = find_bound(slow, ceilings);
  EXPECT_DOUBLE_EQ(combine_rounds(std::vector{result, slow}).bound->share, 0.25);
}

}  // namespace
}  // namespace bench::analysis
