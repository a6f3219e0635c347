#include "studies/ceilings.hpp"

#include <algorithm>

#include "process/interrupt.hpp"
#include "studies/gauge_runs.hpp"
#include "text/units.hpp"

namespace bench::studies {
namespace {

bool needs_ceilings(const runner::Job& job) {
  return job.method.ceilings && job.is_possible() && !job.method.survey;
}

std::pair<std::string, std::optional<int>> device_and_threads(const CaseSpec& spec) {
  if (!spec.settings.threads) return {spec.device.id, std::nullopt};
  return {spec.device.id, std::min(spec.threads(), spec.device.usable_threads)};
}

// Runs gauges in a session's worker, and reports those that go wrong.
class GaugeRunner {
 public:
  GaugeRunner(runner::Session& session, const std::string& sysfs_root)
      : session_(session), sysfs_root_(sysfs_root) {}

  // Empty unless the gauge gave times. `what` completes "the ... of cuda:0".
  std::optional<Result> run(const workloads::Gauge& gauge, const std::string& what) {
    const std::string name = "the " + what + " of " + gauge.spec.device.id;
    if (process::interrupted()) return std::nullopt;
    auto outcome =
        run_named(session_.runner(), job_for(gauge, sysfs_root_), name, session_.monitor());
    if (!outcome) return std::nullopt;
    // A case that needs no cuBLAS should not fail for the lack of it.
    if (outcome->fault == runner::Fault::unavailable) {
      session_.monitor().warn(name + " is unknown: " + outcome->result.reason);
    } else if (outcome->result.status == Status::failed) {
      session_.report_failure(name + ": " + outcome->result.reason);
    }
    return outcome->result.timings ? std::optional(std::move(outcome->result)) : std::nullopt;
  }

  WorkingSet measure(const workloads::WorkingSetGauges& gauges) {
    const std::string size = " within " + format_scaled(static_cast<double>(gauges.bytes), "B");
    WorkingSet set{gauges.bytes};
    if (const auto result =
            gauges.reading ? run(*gauges.reading, "bandwidth" + size) : std::nullopt)
      set.read_bytes_per_s = workloads::reading(*result, Ceiling::read);
    if (const auto result = run(gauges.latency, "latency" + size))
      set.latency_s = workloads::latency_s(*result);
    return set;
  }

 private:
  runner::Session& session_;
  const std::string& sysfs_root_;
};

}  // namespace

std::optional<Ceilings> measure_ceilings(runner::Session& session, const DeviceInfo& device,
                                         std::optional<int> threads,
                                         const std::string& sysfs_root) {
  const std::vector<workloads::Gauge> gauges = workloads::gauges_for(device, threads);
  const auto sizes = workloads::working_set_gauges(device, threads);
  std::size_t cases = gauges.size();
  for (const workloads::WorkingSetGauges& size : sizes) cases += size.reading ? 2 : 1;
  session.monitor().expect(cases);

  GaugeRunner runner(session, sysfs_root);
  Ceilings ceilings{threads, {}};
  for (const workloads::Gauge& gauge : gauges) {
    if (const auto result = runner.run(gauge, gauge.title + " ceiling"))
      add_readings(gauge, *result, ceilings, session.monitor());
  }
  for (const workloads::WorkingSetGauges& size : sizes)
    ceilings.working_sets.push_back(runner.measure(size));
  return process::interrupted() ? std::nullopt : std::optional(ceilings);
}

void CeilingCache::measure_for(const runner::Job& job) {
  if (!needs_ceilings(job) || find(job) != nullptr || process::interrupted()) return;
  const DeviceInfo& device = job.planned.spec.device;
  const auto key = device_and_threads(job.planned.spec);
  if (const auto ceilings = measure_ceilings(session_, device, key.second, sysfs_root_)) {
    by_device_and_threads_[key] = *ceilings;
    session_.recorder().note_ceilings(device, *ceilings);
  }
}

const Ceilings* CeilingCache::find(const runner::Job& job) const {
  const auto found = by_device_and_threads_.find(device_and_threads(job.planned.spec));
  return needs_ceilings(job) && found != by_device_and_threads_.end() ? &found->second : nullptr;
}

}  // namespace bench::studies
