#include "model/load_log.hpp"

#include <algorithm>

namespace bench {
namespace {

void extend(LoadInterval& interval, const LoadInterval& later) {
  interval.length_s += later.length_s;
  interval.runs += later.runs;
  if (later.clock_hz && (!interval.clock_hz || later.clock_hz < interval.clock_hz))
    interval.clock_hz = later.clock_hz;
  interval.temperature_c = std::max(interval.temperature_c, later.temperature_c);
  interval.power_w = std::max(interval.power_w, later.power_w);
  interval.power_capped = interval.power_capped || later.power_capped;
}

}  // namespace

void LoadLog::note(const CounterTrace::Reading& runs) {
  if (last_) {
    extend(open_, {.length_s = runs.time_s - last_->time_s, .runs = runs.count - last_->count});
  } else {
    open_ = {};  // What the sensors said so far was about an idle device.
  }
  last_ = runs;
  if (open_.length_s < least_length_s_) return;
  closed_.push_back(open_);
  open_ = {.start_s = open_.start_s + open_.length_s};
  if (closed_.size() < kMostIntervals) return;
  for (std::size_t i = 0; i < kMostIntervals / 2; ++i)
    closed_[i] = joined({closed_[2 * i], closed_[2 * i + 1]});
  closed_.resize(kMostIntervals / 2);
  least_length_s_ *= 2;
}

void LoadLog::note(const Vitals& vitals) {
  const GpuState& state = vitals.state;
  extend(open_, {.clock_hz = state.sm_clock_hz,
                 .temperature_c = state.temperature_c,
                 .power_w = state.power_w,
                 .power_capped = state.is_power_capped()});
  if (state.throttle_reasons) {
    ++throttle_readings;
    for (const std::string& reason : *state.throttle_reasons) ++throttle_counts[reason];
  }
  if (vitals.memory_errors) (errors_before ? errors_now : errors_before) = vitals.memory_errors;
  remapping = std::max(remapping, vitals.remapping);
  if (vitals.allowed_link) allowed_link = vitals.allowed_link;
  if (vitals.link) {
    const PcieLink best = link.value_or(PcieLink());
    link = {std::max(best.generation, vitals.link->generation),
            std::max(best.lanes, vitals.link->lanes)};
  }
}

std::vector<LoadInterval> LoadLog::intervals() const {
  std::vector<LoadInterval> all = closed_;
  if (open_.length_s > 0) all.push_back(open_);
  return all;
}

LoadInterval LoadLog::joined(const std::vector<LoadInterval>& intervals) {
  LoadInterval whole{.start_s = intervals.empty() ? 0 : intervals.front().start_s};
  for (const LoadInterval& interval : intervals) extend(whole, interval);
  return whole;
}

}  // namespace bench
