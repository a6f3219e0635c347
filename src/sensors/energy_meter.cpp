#include "sensors/energy_meter.hpp"

#include <algorithm>
#include <cmath>

#include "sensors/gpu_sensors.hpp"
#include "sensors/rapl.hpp"

namespace bench::sensors {
namespace {

constexpr double kPollS = 0.005;
constexpr double kLongestTickS = 1.2;
constexpr std::size_t kMostTicks = 1'000'000;

// The counter of NVIDIA's Ada cards is reported to lose most of its energy when it is read often.
// So a counter gives way to the power reading if they differ by more than this share.
constexpr double kMostDisagreement = 0.1;
constexpr double kPowerPollS = 0.02;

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
    track.poll_power(pace_.now_s());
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

void EnergyMeter::Track::poll_power(double now_s) {
  std::vector<CounterTrace::Reading>& readings = summed_power.readings;
  if (!sensor.integrate_power_j) return;
  if (!readings.empty() && now_s < readings.back().time_s + kPowerPollS) return;
  if (const std::optional<double> joules = sensor.integrate_power_j(now_s))
    readings.push_back({now_s, *joules});
  forget_the_middle(readings);
}

std::optional<double> EnergyMeter::Track::read_power_w(Interval span) const {
  if (summed_power.readings.empty()) return std::nullopt;
  span.low = std::max(span.low, summed_power.readings.front().time_s);
  span.high = std::min(span.high, summed_power.readings.back().time_s);
  if (span.high <= span.low) return std::nullopt;
  return summed_power.between(span.low, span.high) / (span.high - span.low);
}

std::optional<Consumption> EnergyMeter::Track::contradiction(const Interval& span,
                                                             double counted_w) const {
  constexpr double kEdgeS = 0.1;
  const std::optional<double> watts = read_power_w(span);
  const std::optional<double> first_w = read_power_w({span.low, span.low + kEdgeS});
  const std::optional<double> last_w = read_power_w({span.high - kEdgeS, span.high});
  if (!watts || !first_w || !last_w) return std::nullopt;
  // The reading lags, which explains a difference as far as the power has changed.
  const double length_s = span.high - span.low;
  const double lag_j = kPowerLagS * std::abs(*last_w - *first_w);
  if (std::abs(*watts - counted_w) <= kMostDisagreement * *watts + lag_j / length_s ||
      (counted_w > *watts && length_s < 2 * kPowerLagS) || *watts <= 0)
    return std::nullopt;
  return Consumption{*watts * length_s, lag_j + *watts * kPowerPollS, *watts};
}

void EnergyMeter::Track::check_against_power(const Interval& span, double runs,
                                             EnergyDomain& domain) const {
  const double counted_w = domain.used ? domain.used->mean_power_w : 0;
  const std::optional<Consumption> used = contradiction(span, counted_w);
  if (!used || runs <= 0 || !sensor.read_j) return;
  domain = sensor.domain;
  domain.method = EnergyMethod::integrated_power;
  domain.counter_ratio = counted_w / used->mean_power_w;
  domain.used = {used->energy_j / runs, used->uncertainty_j / runs, used->mean_power_w};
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

EnergyDomain EnergyMeter::Track::counted_per_run(const Interval& window, const CounterTrace& runs,
                                                 const Interval& idle) const {
  const std::optional<Interval> span = ticks_within(window);
  const double count = span ? runs.between(span->low, span->high) : 0;
  if (count <= 0) return unknown();
  const auto power_w = [&](const Interval& time) {
    return ticks.between(time.low, time.high) / (time.high - time.low);
  };
  const double watts = power_w(*span);
  EnergyDomain domain = sensor.domain;
  // A tick is seen up to a poll late, and reading may take as long again.
  domain.used = {watts * (span->high - span->low) / count, watts * 2 * kPollS / count, watts};
  if (const auto rest = ticks_within(idle)) domain.used->idle_power_w = power_w(*rest);
  return domain;
}

EnergyDomain EnergyMeter::Track::counted_during(const Interval& span) const {
  const std::vector<CounterTrace::Reading>& readings = ticks.readings;
  EnergyDomain domain = sensor.domain;
  if (sensor.read_j && last_read_s < span.high) {
    domain.reason = "the counter of " + domain.name + " stopped answering; measure again";
    return domain;
  }
  // A quick counter is as good as current, so the readings on either side are the answer.
  const auto after = ticks.from(span.low);
  double joules = 0;
  if (after != readings.begin() && after != readings.end()) {
    const auto last = std::min(ticks.from(span.high), readings.end() - 1);
    joules = sensor.lag_s ? last->count - (after - 1)->count : ticks.between(span.low, span.high);
  }
  if (joules <= 0) return unknown();
  const double watts = joules / (span.high - span.low);
  // Nothing says when, within the tick that the end fell in, that tick's energy was used.
  const double last_tick_j = readings.back().count - readings[readings.size() - 2].count;
  domain.used = {joules, sensor.lag_s ? 2 * *sensor.lag_s * watts : last_tick_j, watts};
  return domain;
}

std::vector<EnergyDomain> EnergyMeter::per_run(const Interval& window, const CounterTrace& runs,
                                               const Interval& idle) const {
  std::vector<EnergyDomain> domains;
  for (const Track& track : tracks_) {
    EnergyDomain& domain = domains.emplace_back(track.counted_per_run(window, runs, idle));
    track.check_against_power(window, runs.between(window.low, window.high), domain);
    if (domain.counter_ratio) domain.used->idle_power_w = track.read_power_w(idle);
  }
  return domains;
}

std::vector<EnergyDomain> EnergyMeter::during(const Interval& span) const {
  std::vector<EnergyDomain> domains;
  for (const Track& track : tracks_)
    track.check_against_power(span, 1, domains.emplace_back(track.counted_during(span)));
  return domains;
}

}  // namespace bench::sensors
