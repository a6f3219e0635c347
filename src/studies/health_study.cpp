#include "studies/health_study.hpp"

#include <algorithm>
#include <list>

#include "process/interrupt.hpp"
#include "sensors/pace.hpp"
#include "studies/checkup.hpp"

namespace bench::studies {
namespace {

constexpr double kBetweenReadingsS = 0.2;
constexpr double kBetweenSavesS = 5;

// Each GPU's worker keeps a core busy as it waits for its runs, so a CPU's load leaves it one.
std::optional<int> load_threads(const DeviceInfo& device, const std::vector<DeviceInfo>& all) {
  if (device.kind != DeviceKind::cpu) return std::nullopt;
  const auto gpus = std::ranges::count(all, DeviceKind::cuda, &DeviceInfo::kind);
  return std::max(1, device.usable_threads - static_cast<int>(gpus));
}

ResultFile record_of(const RunContext& context, const std::list<Checkup>& checkups) {
  ResultFile record{.context = context};
  for (const Checkup& checkup : checkups) checkup.add_to(record);
  return record;
}

}  // namespace

ResultFile study_health(const RunContext& context, const HealthSettings& settings,
                        runner::Monitor& monitor,
                        const std::function<void(const ResultFile&)>& save) {
  const sensors::Pace pace;
  const double start_s = pace.now_s();
  std::list<Checkup> checkups;
  for (const DeviceInfo& device : context.devices) {
    Checkup& checkup = checkups.emplace_back(device, settings.sysfs_root, monitor);
    checkup.measure_ceilings();
    checkup.prepare_load(load_threads(device, context.devices));
  }

  const double end_s =
      std::max(start_s, pace.now_s() - settings.duration_s / 2) + settings.duration_s;
  monitor.begin_case("the load", end_s - pace.now_s());
  for (Checkup& checkup : checkups) checkup.start_load();
  bool is_finishing = false;
  for (double next_save_s = 0;
       !process::interrupted() && std::ranges::any_of(checkups, &Checkup::is_loaded);) {
    if (pace.now_s() >= next_save_s) {
      save(record_of(context, checkups));
      next_save_s = pace.now_s() + kBetweenSavesS;
    }
    const runner::Progress news{"checking every run", std::max(end_s - pace.now_s(), 0.0)};
    monitor.update(&news);
    if (pace.now_s() >= end_s && !std::exchange(is_finishing, true))
      std::ranges::for_each(checkups, &Checkup::finish_load);
    pace.sleep_s(kBetweenReadingsS);
    // The sensors come last, so that they also show the errors that have ended a load.
    std::ranges::for_each(checkups, &Checkup::follow_load);
    std::ranges::for_each(checkups, &Checkup::read_sensors);
  }
  std::ranges::for_each(checkups, &Checkup::read_sensors);
  ResultFile record = record_of(context, checkups);
  record.complete = !process::interrupted();
  return record;
}

}  // namespace bench::studies
