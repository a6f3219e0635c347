#include "studies/heating.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "analysis/heat_fit.hpp"
#include "support/scripted_time.hpp"

namespace bench::studies {
namespace {

// A chip that tends to 80 °C under load and to 40 °C without, with a time constant of 4 s.
class Chip final : public Load {
 public:
  void start() override { aim_at(80); }
  std::optional<LoadEnd> poll() override { return std::nullopt; }
  void stop() override { aim_at(40); }
  void describe(HeatRun& /*run*/) const override {}

  HeatRun record(HeatingRules rules) {
    if (!rules.go_on) rules.go_on = [](const char*, double) { return true; };
    const auto read = [this]() -> std::optional<HeatSample> {
      time.now_s += reading_s;
      return time.now_s < blind_from_s ? std::optional(HeatSample{0, degrees()}) : std::nullopt;
    };
    return record_heating(*this, {"chip", "", read}, rules, time.pace());
  }

  testing::ScriptedTime time;
  double from_c = 40;
  double aim_c = 40;
  double reading_s = 0;
  double blind_from_s = INFINITY;

 private:
  [[nodiscard]] double degrees() const {
    return aim_c + (from_c - aim_c) * std::exp((since_s_ - time.now_s) / 4);
  }

  void aim_at(double target_c) {
    from_c = degrees();
    aim_c = target_c;
    since_s_ = time.now_s;
  }

  double since_s_ = 0;
};

TEST(Heating, WaitsToSettleAndSamplesByTheClockHoweverSlowTheSensor) {
  Chip chip;
  chip.from_c = 70;
  chip.reading_s = 0.03;
  HeatRun run = chip.record({});
  EXPECT_EQ(run.settled, true);
  EXPECT_LT(run.samples.front().temperature_c, 41);
  EXPECT_NEAR(static_cast<double>(run.samples.size()), 401, 1);
  EXPECT_NEAR(run.samples[200].time_s, 20, 0.001);
  analysis::fit_run(run);
  EXPECT_NEAR(run.fit.curve->terms[0].tau_s.value, 4, 0.02);
  EXPECT_NEAR(run.fit.curve->plateau_c.value, 80, 0.02);
  EXPECT_NEAR(run.cooling->curve->plateau_c.value, 40, 0.02);
}

TEST(Heating, SaysWhenItDidNotSettle) {
  Chip chip;
  chip.from_c = 90;
  EXPECT_EQ(chip.record({.settle_s = 5}).settled, false);
}

TEST(Heating, AbortsPromptlyEvenBetweenSamples) {
  Chip chip;
  const HeatRun run = chip.record({.interval_s = 10, .abort_at_c = 60});
  EXPECT_EQ(run.ended_by, LoadEnd::too_hot);
  EXPECT_NEAR(*run.load_s, 4 * std::log(2), 0.051);
  EXPECT_EQ(run.samples.back().phase, Phase::cool);
}

TEST(Heating, NeverLoadsWhatIsTooHotOrCannotBeWatched) {
  EXPECT_EQ(Chip().record({.abort_at_c = 30}).samples.size(), 1U);
  Chip chip;
  chip.blind_from_s = 1;
  const HeatRun run = chip.record({.settle_s = 0, .abort_at_c = 100});
  EXPECT_EQ(run.ended_by, LoadEnd::no_sensor);
  EXPECT_LT(*run.load_s, 3.1);
}

TEST(Heating, AnInterruptStopsTheLoadAndKeepsTheSamples) {
  Chip chip;
  const HeatRun run = chip.record(
      {.settle_s = 0, .go_on = [&](const char*, double) { return chip.time.now_s < 2.02; }});
  EXPECT_EQ(run.ended_by, LoadEnd::interrupted);
  EXPECT_EQ(run.samples.size(), 21U);
  EXPECT_EQ(chip.aim_c, 40);
}

}  // namespace
}  // namespace bench::studies
