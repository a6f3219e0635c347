#include "studies/ceilings.hpp"

#include <cmath>

#include "cli/console.hpp"
#include "harness/memory.hpp"
#include "workloads/gauges/gauges.hpp"

namespace bench::cli {
namespace {

runner::Job job_for(const workloads::Gauge& gauge, const std::string& sysfs_root) {
  runner::Job job;
  job.planned.spec = gauge.spec;
  job.planned.memory = harness::memory_need(gauge.workload->problem(gauge.spec.task()), gauge.spec);
  job.method.stopping = gauge.stopping;
  job.method.sysfs_root = sysfs_root;
  return job;
}

}  // namespace

std::optional<Ceilings> measure_ceilings(Session& session, const DeviceInfo& device,
                                         std::optional<int> threads,
                                         const std::string& sysfs_root) {
  const std::vector<workloads::Gauge> gauges = workloads::gauges_for(device, threads);
  ProgressDisplay& progress = session.progress();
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
      progress.clear();
      report_warning(name + " is unknown: " + result.reason);
    } else if (result.status == Status::failed) {
      session.report_failure(name + ": " + result.reason);
    }
    if (!result.timings) continue;
    for (const Ceiling ceiling : gauge.ceilings) {
      const double value = workloads::reading(result, ceiling);
      if (std::isfinite(value) && value > 0) ceilings.known[ceiling] = value;
    }
  }
  return ceilings;
}

}  // namespace bench::cli
