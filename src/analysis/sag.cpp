#include "analysis/sag.hpp"

#include <algorithm>
#include <cmath>

#include "model/load_log.hpp"

namespace bench::analysis {
namespace {

constexpr int kSagParts = 5;

// Other tenants of a host slow its CPUs now and then, whereas heat slows them all the time. So a
// CPU's rate is that of its best interval.
LoadPart part_of(const std::vector<LoadInterval>& intervals, DeviceKind kind) {
  LoadPart part{LoadLog::joined(intervals)};
  part.rate = part.whole.runs / part.whole.length_s;
  int clocks = 0;
  for (const LoadInterval& interval : intervals) {
    if (kind == DeviceKind::cpu) part.rate = std::max(part.rate, interval.runs / interval.length_s);
    if (interval.clock_hz)
      part.mean_clock_hz =
          std::lerp(part.mean_clock_hz.value_or(0), *interval.clock_hz, 1.0 / ++clocks);
  }
  return part;
}

std::vector<LoadPart> parts_of(const std::vector<LoadInterval>& intervals, DeviceKind kind) {
  const double length_s = LoadLog::joined(intervals).length_s;
  std::vector<std::vector<LoadInterval>> groups(kSagParts);
  for (const LoadInterval& interval : intervals) {
    const double middle_s = interval.start_s + interval.length_s / 2;
    groups.at(static_cast<std::size_t>(kSagParts * middle_s / length_s)).push_back(interval);
  }
  std::vector<LoadPart> parts;
  for (const std::vector<LoadInterval>& group : groups) {
    if (!group.empty()) parts.push_back(part_of(group, kind));
  }
  return parts;
}

// How much of its rate was lost between two parts, beyond what a power cap took from the clock.
double sag_between(const LoadPart& earlier, const LoadPart& later) {
  double expected = earlier.rate;
  if (later.whole.power_capped && earlier.mean_clock_hz && later.mean_clock_hz > 0)
    expected *= std::min(1.0, *later.mean_clock_hz / *earlier.mean_clock_hz);
  return expected > 0 ? 1 - later.rate / expected : 0;
}

}  // namespace

Sag find_sag(const std::vector<LoadInterval>& intervals, DeviceKind kind) {
  const std::vector<LoadPart> parts = parts_of(intervals, kind);
  Sag sag{parts.front(), parts.back()};
  for (auto later = parts.begin(); later != parts.end(); ++later) {
    for (auto earlier = parts.begin(); earlier != later; ++earlier) {
      if (const double share = sag_between(*earlier, *later); share > sag.share)
        sag = {sag.first, sag.last, *earlier, *later, share};
    }
  }
  return sag;
}

}  // namespace bench::analysis
