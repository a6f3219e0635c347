#include "studies/ceilings.hpp"

#include <algorithm>
#include <cmath>

#include "harness/memory.hpp"
#include "process/interrupt.hpp"
#include "workloads/gauges/gauges.hpp"

namespace bench::studies {
namespace {

runner::Job job_for(const workloads::Gauge& gauge, const std::string& sysfs_root) {
  runner::Job job;
  job.planned.spec = gauge.spec;
  job.planned.memory =
      harness::memory_need(gauge.workload->problem(gauge.spec.task()), gauge.spec, job.method);
  job.method.stopping = gauge.stopping;
  job.method.sysfs_root = sysfs_root;
  return job;
}

bool needs_ceilings(const runner::Job& job) {
  return job.method.ceilings && job.is_possible() && !job.method.survey;
}

std::pair<std::string, std::optional<int>> device_and_threads(const CaseSpec& spec) {
  if (!spec.settings.threads) return {spec.device.id, std::nullopt};
  return {spec.device.id, std::min(spec.threads(), spec.device.usable_threads)};
}

// Keeps and reports the first warning of each kind that says that the device was busy.
void note_load(const Result& result, Ceilings& ceilings, runner::Monitor& progress) {
  for (const Warning& warning : result.warnings) {
    if (!warning.is_about_load() ||
        std::ranges::count(ceilings.warnings, warning.code, &Warning::code) > 0)
      continue;
    ceilings.warnings.push_back(warning);
    progress.warn("the ceilings of " + result.spec.device.id + ": " + warning.message);
  }
}

}  // namespace

std::optional<Ceilings> measure_ceilings(runner::Session& session, const DeviceInfo& device,
                                         std::optional<int> threads,
                                         const std::string& sysfs_root) {
  const std::vector<workloads::Gauge> gauges = workloads::gauges_for(device, threads);
  runner::Monitor& progress = session.monitor();
  progress.expect(gauges.size());
  Ceilings ceilings{threads, {}};
  for (const workloads::Gauge& gauge : gauges) {
    const std::string name = "the " + gauge.title + " ceiling of " + device.id;
    progress.begin_case(name, gauge.stopping.max_time_s);
    const auto outcome = session.runner().run(
        job_for(gauge, sysfs_root), [&](const runner::Progress* news) { progress.update(news); });
    if (!outcome) return std::nullopt;
    const Result& result = outcome->result;
    // A case that needs no cuBLAS should not fail for the lack of it.
    if (outcome->fault == runner::Fault::unavailable) {
      progress.warn(name + " is unknown: " + result.reason);
    } else if (result.status == Status::failed) {
      session.report_failure(name + ": " + result.reason);
    }
    if (!result.timings) continue;
    note_load(result, ceilings, progress);
    for (const Ceiling ceiling : gauge.ceilings) {
      const double value = workloads::reading(result, ceiling);
      if (std::isfinite(value) && value > 0) ceilings.known[ceiling] = value;
    }
  }
  return ceilings;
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
