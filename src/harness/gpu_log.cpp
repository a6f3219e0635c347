#include "harness/gpu_log.hpp"

#include <algorithm>

namespace bench::harness {
namespace {

// The run after a reading may be a little slower, so those must stay well under one in a hundred.
constexpr double kBetweenReadingsS = 0.05;

}  // namespace

void GpuLog::note_stretch(double now_s) {
  ++stretches_;
  if (!read_ || now_s < next_s_) return;
  readings_.emplace_back(stretches_, read_());
  next_s_ = now_s + kBetweenReadingsS;
}

std::optional<GpuState> GpuLog::finish(std::size_t samples) {
  if (!read_) return std::nullopt;
  stretches_ = std::max(stretches_, samples);
  if (readings_.empty() || readings_.back().first < stretches_)
    readings_.emplace_back(stretches_, read_());
  const std::size_t warm_up = stretches_ - samples;
  std::vector<GpuState> states;
  std::vector<bool> throttled;
  for (const auto& [stretches, state] : readings_) {
    if (stretches <= warm_up) continue;
    states.push_back(state);
    throttled.resize(stretches - warm_up, state.is_throttled());
  }
  GpuState overall = overall_state(states);
  overall.throttled_samples = stored_places(throttled);
  return overall;
}

}  // namespace bench::harness
