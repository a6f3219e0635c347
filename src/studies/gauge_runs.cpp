#include "studies/gauge_runs.hpp"

#include <algorithm>
#include <cmath>

#include "harness/memory.hpp"

namespace bench::studies {

runner::Job job_for(const workloads::Gauge& gauge, const std::string& sysfs_root) {
  const Problem problem = gauge.workload->problem(gauge.spec.task());
  runner::Job job;
  job.planned.spec = gauge.spec;
  job.planned.memory = harness::memory_need(problem, gauge.spec, job.method);
  job.method.stopping = gauge.stopping;
  job.method.sysfs_root = sysfs_root;
  return job;
}

std::optional<runner::Outcome> run_named(runner::Runner& runner, const runner::Job& job,
                                         const std::string& name, runner::Monitor& monitor) {
  monitor.begin_case(name, job.method.stopping.max_time_s);
  return runner.run(job, [&](const runner::Progress* news) { monitor.update(news); });
}

void add_readings(const workloads::Gauge& gauge, const Result& result, Ceilings& ceilings,
                  runner::Monitor& monitor) {
  if (!result.timings) return;
  for (const Warning& warning : result.warnings) {
    if (!warning.is_about_load() ||
        std::ranges::count(ceilings.warnings, warning.code, &Warning::code) > 0)
      continue;
    ceilings.warnings.push_back(warning);
    monitor.warn("the ceilings of " + result.spec.device.id + ": " + warning.message);
  }
  for (const Ceiling ceiling : gauge.ceilings) {
    const double value = workloads::reading(result, ceiling);
    if (std::isfinite(value) && value > 0) ceilings.known[ceiling] = value;
  }
}

}  // namespace bench::studies
