#include "sensors/energy_meter.hpp"

#include <algorithm>

#include "sensors/gpu_sensors.hpp"
#include "sensors/rapl.hpp"

namespace bench::sensors {
namespace {

constexpr double kPollS = 0.005;
constexpr double kLongestTickS = 1.2;
constexpr std::size_t kMostTicks = 1'000'000;

// Over days, the ends are all that is needed.
void forget_the_middle(std::vector<CounterTrace::Reading>& readings) {
  if (readings.size() < kMostTicks) return;
  readings.erase(readings.begin() + kMostTicks / 4, readings.end() - kMostTicks / 4);
}

}  // namespace

std::vector<EnergySensor> energy_sensors(const std::vector<DeviceInfo>& devices,
                                         const std::string& sysfs_root) {
  std::vector<EnergySensor> sensors = rapl_sensors(sysfs_root);
  for (const DeviceInfo& device : devices) {
    if (device.kind == DeviceKind::cuda) sensors.push_back(GpuSensors(device).energy());
  }
  return sensors;
}

Energy unmeasured(const std::vector<EnergySensor>& sensors) {
  Energy energy;
  for (const EnergySensor& sensor : sensors) energy.domains.push_back(sensor.domain);
  return energy;
}

bool any_readable(const std::vector<EnergySensor>& sensors) {
  return std::ranges::any_of(sensors, [](const auto& sensor) { return sensor.read_j != nullptr; });
}

void require_any(const std::vector<EnergySensor>& sensors) {
  if (any_readable(sensors)) return;
  const Energy energy = unmeasured(sensors);
  const std::string gpus = energy.reasons(DomainKind::gpu);
  throw UnavailableError("energy is unavailable: " + energy.reasons(DomainKind::package) +
                         (gpus.empty() ? "" : "; and " + gpus));
}

EnergyMeter::EnergyMeter(std::vector<EnergySensor> sensors, Pace pace) : pace_(std::move(pace)) {
  for (EnergySensor& sensor : sensors) tracks_.push_back({std::move(sensor)});
  poll();
}

void EnergyMeter::poll() {
  for (Track& track : tracks_) {
    if (!track.sensor.read_j) continue;
    std::vector<CounterTrace::Reading>& readings = track.ticks.readings;
    try {
      const double now_s = pace_.now_s();
      const std::optional<double> joules = track.sensor.read_j(now_s);
      if (joules) track.last_read_s = now_s;
      if (!joules || (!readings.empty() && *joules == readings.back().count)) continue;
      if (!readings.empty() && *joules < readings.back().count)
        throw CountLost("the counter of " + track.sensor.domain.name + " was reset; measure again");
      readings.push_back({now_s, *joules});
      forget_the_middle(readings);
    } catch (const CountLost& error) {
      track.sensor.domain.reason = error.what();
      track.sensor.read_j = nullptr;
      readings.clear();
    }
  }
}

void EnergyMeter::poll_for(double seconds) {
  for (const double end_s = pace_.now_s() + seconds; pace_.now_s() < end_s;) {
    pace_.sleep_s(kPollS);
    poll();
  }
}

void EnergyMeter::await_ticks() {
  poll();  // So that a tick from before now is not taken for a new one.
  const double start_s = pace_.now_s();
  const auto is_awaited = [&](const Track& track) {
    return track.sensor.read_j && !track.sensor.lag_s && !track.seems_stuck &&
           track.ticks.from(start_s) == track.ticks.readings.end();
  };
  while (std::ranges::any_of(tracks_, is_awaited) && pace_.now_s() < start_s + kLongestTickS)
    poll_for(kPollS / 2);
  for (Track& track : tracks_) track.seems_stuck = track.seems_stuck || is_awaited(track);
}

Interval EnergyMeter::watch(double seconds) {
  poll();
  const double start_s = pace_.now_s();
  await_ticks();
  poll_for(std::max(seconds, 2 * kPollS));
  await_ticks();
  return {start_s, pace_.now_s()};
}

std::optional<Interval> EnergyMeter::Track::ticks_within(const Interval& window) const {
  const auto first = ticks.from(window.low);
  const auto end = ticks.from(std::nextafter(window.high, INFINITY));
  if (end - first < 2) return std::nullopt;
  return Interval{first->time_s, (end - 1)->time_s};
}

EnergyDomain EnergyMeter::Track::unknown() const {
  EnergyDomain domain = sensor.domain;
  if (domain.reason.empty()) {
    domain.reason = "the counter of " + domain.name +
                    " did not advance, as in some virtual machines; measure for longer, or on the "
                    "host itself";
  }
  return domain;
}

std::vector<EnergyDomain> EnergyMeter::per_run(const Interval& window, const CounterTrace& runs,
                                               const Interval& idle) const {
  std::vector<EnergyDomain> domains;
  for (const Track& track : tracks_) {
    const std::optional<Interval> span = track.ticks_within(window);
    const double count = span ? runs.between(span->low, span->high) : 0;
    domains.push_back(count > 0 ? track.sensor.domain : track.unknown());
    if (count <= 0) continue;
    const auto power_w = [&](const Interval& time) {
      return track.ticks.between(time.low, time.high) / (time.high - time.low);
    };
    const double watts = power_w(*span);
    // A tick is seen up to a poll late, and reading may take as long again.
    domains.back().used = {watts * (span->high - span->low) / count, watts * 2 * kPollS / count,
                           watts};
    if (const auto rest = track.ticks_within(idle))
      domains.back().used->idle_power_w = power_w(*rest);
  }
  return domains;
}

std::vector<EnergyDomain> EnergyMeter::during(const Interval& span) const {
  std::vector<EnergyDomain> domains;
  for (const Track& track : tracks_) {
    const std::vector<CounterTrace::Reading>& readings = track.ticks.readings;
    const std::optional<double>& lag_s = track.sensor.lag_s;
    if (track.sensor.read_j && track.last_read_s < span.high) {
      domains.push_back(track.sensor.domain);
      domains.back().reason =
          "the counter of " + domains.back().name + " stopped answering; measure again";
      continue;
    }
    // A quick counter is as good as current, so the readings on either side are the answer.
    const auto after = track.ticks.from(span.low);
    double joules = 0;
    if (after != readings.begin() && after != readings.end()) {
      const auto last = std::min(track.ticks.from(span.high), readings.end() - 1);
      joules = lag_s ? last->count - (after - 1)->count : track.ticks.between(span.low, span.high);
    }
    domains.push_back(joules > 0 ? track.sensor.domain : track.unknown());
    if (joules <= 0) continue;
    const double watts = joules / (span.high - span.low);
    // Nothing says when, within the tick that the end fell in, that tick's energy was used.
    const double last_tick_j = readings.back().count - readings[readings.size() - 2].count;
    domains.back().used = {joules, lag_s ? 2 * *lag_s * watts : last_tick_j, watts};
  }
  return domains;
}

}  // namespace bench::sensors
