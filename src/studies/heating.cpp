#include "studies/heating.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bench::studies {
namespace {

// The temperature has settled when the means of two stretches of this length agree this well.
constexpr double kSettleWindowS = 2;
constexpr double kSettledWithinC = 0.25;

// Whatever the interval between saved samples, the load and --abort-at are checked this often.
constexpr double kPollS = 0.05;
constexpr double kLongestSensorGapS = 2;

// Saving holds up the sampling, so a long run, or one on a slow disk, is saved less often.
constexpr double kSaveEveryS = 1;
constexpr double kMostSavingShare = 0.02;

class Heating {
 public:
  Heating(Load& load, const sensors::Thermometer& thermometer, const HeatingRules& rules,
          const sensors::Pace& pace)
      : load_(load), thermometer_(thermometer), rules_(rules), pace_(pace) {}

  HeatRun record() {
    run_.sensor = thermometer_.name;
    const bool ready = settle();
    if (ready) save_if_due();
    start_s_ = pace_.now_s();
    run_.ended_by = ready ? heat() : LoadEnd::interrupted;
    load_.stop();
    run_.load_s = started_ ? elapsed_s() : 0;
    if (run_.ended_by != LoadEnd::interrupted && started_) cool();
    load_.describe(run_);
    return run_;
  }

 private:
  [[nodiscard]] double elapsed_s() const { return pace_.now_s() - start_s_; }

  bool settle() {
    const auto stretch = static_cast<std::ptrdiff_t>(kSettleWindowS / kPollS);
    std::vector<double> degrees;
    for (start_s_ = pace_.now_s(); elapsed_s() < rules_.settle_s; pace_.sleep_s(kPollS)) {
      const double left_s = rules_.settle_s - elapsed_s() + rules_.duration_s + rules_.cooldown_s;
      if (!rules_.go_on("settling", left_s)) return false;
      if (const auto sample = thermometer_.read()) degrees.push_back(sample->temperature_c);
      if (std::ssize(degrees) < 2 * stretch) continue;
      double change_c = 0;
      for (auto now = degrees.end() - stretch; now != degrees.end(); ++now)
        change_c += (*now - *(now - stretch)) / static_cast<double>(stretch);
      run_.settled = std::abs(change_c) <= kSettledWithinC;
      if (*run_.settled) break;
    }
    return true;
  }

  // Samples are due at multiples of the interval, however long reading takes. Late ones are
  // dropped.
  std::optional<double> read_sensor(Phase phase, bool must_read) {
    const double now_s = elapsed_s();
    const bool due = now_s >= next_s_;
    std::optional<HeatSample> sample = due || must_read ? thermometer_.read() : std::nullopt;
    if (due) next_s_ = (std::floor(now_s / rules_.interval_s + 1e-6) + 1) * rules_.interval_s;
    if (!sample && due) ++run_.missed_samples;
    if (!sample) return std::nullopt;
    sample->time_s = now_s;
    sample->phase = phase;
    if (due) run_.samples.push_back(*sample);
    return sample->temperature_c;
  }

  void save_if_due() {
    const double before_s = pace_.now_s();
    if (!rules_.save || before_s < next_save_s_) return;
    rules_.save(run_);
    next_save_s_ = before_s + std::max(kSaveEveryS, (pace_.now_s() - before_s) / kMostSavingShare);
  }

  void sleep_towards(double end_s) {
    save_if_due();
    pace_.sleep_s(std::clamp(std::min(next_s_, end_s) - elapsed_s(), 1e-6, kPollS));
  }

  LoadEnd heat() {
    const std::optional<double>& limit_c = rules_.abort_at_c;
    for (double last_seen_s = 0;; sleep_towards(rules_.duration_s)) {
      if (const std::optional<double> degrees = read_sensor(Phase::load, limit_c.has_value())) {
        if (limit_c && *degrees >= *limit_c) return LoadEnd::too_hot;
        last_seen_s = elapsed_s();
      }
      if (limit_c && elapsed_s() - last_seen_s > kLongestSensorGapS) return LoadEnd::no_sensor;
      if (!std::exchange(started_, true)) load_.start();
      if (!rules_.go_on("heating", rules_.duration_s - elapsed_s() + rules_.cooldown_s))
        return LoadEnd::interrupted;
      if (const std::optional<LoadEnd> end = load_.poll()) return *end;
      if (elapsed_s() >= rules_.duration_s) return LoadEnd::duration;
    }
  }

  void cool() {
    next_s_ = elapsed_s();  // Sample at once, since cooling is fastest at the start.
    const double end_s = next_s_ + rules_.cooldown_s;
    while (elapsed_s() < end_s && rules_.go_on("cooling", end_s - elapsed_s())) {
      read_sensor(Phase::cool, false);
      sleep_towards(end_s);
    }
  }

  Load& load_;
  const sensors::Thermometer& thermometer_;
  const HeatingRules& rules_;
  const sensors::Pace& pace_;
  HeatRun run_;
  double start_s_ = 0;
  double next_s_ = 0;
  double next_save_s_ = 0;
  bool started_ = false;
};

}  // namespace

HeatRun record_heating(Load& load, const sensors::Thermometer& thermometer,
                       const HeatingRules& rules, const sensors::Pace& pace) {
  return Heating(load, thermometer, rules, pace).record();
}

}  // namespace bench::studies
