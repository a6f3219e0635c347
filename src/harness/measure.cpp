#include "harness/measure.hpp"

#include <algorithm>
#include <stdexcept>

#include "harness/check/checker.hpp"
#include "harness/run_outputs.hpp"
#include "harness/timing.hpp"
#include "harness/warnings.hpp"

namespace bench::harness {
namespace {

// Exchanges contents rather than arrays, because a CPU kernel points into the inputs.
void exchange(Arrays& inputs, Arrays& replacements) {
  for (auto& [name, replacement] : replacements) {
    const std::span<std::byte> bytes = inputs.at(name).bytes();
    if (bytes.size() != replacement.bytes().size()) {
      throw std::logic_error("a probe's " + name + " has the wrong size");
    }
    std::swap_ranges(bytes.begin(), bytes.end(), replacement.bytes().begin());
  }
}

bool had_a_choice(const Result& result) {
  return result.choices && std::ranges::any_of(result.choices->candidates,
                                               [](std::int64_t count) { return count > 1; });
}

std::vector<Warning> warnings_for(const Result& result, const Method& method,
                                  const Timing& timing) {
  std::vector<Warning> warnings = condition_warnings(result.spec, method);
  if (timing.recording_failed()) {
    warnings.push_back(
        warn(WarningKind::launch_gaps, "the run cannot be recorded as a CUDA graph"));
  }
  if (method.profile && method.choices.empty() && had_a_choice(result)) {
    warnings.push_back(
        warn(WarningKind::profiled_choice, "a profiler can change which algorithm is the fastest"));
  }
  for (Warning& warning : sensor_warnings(result)) warnings.push_back(std::move(warning));
  if (method.profile) return warnings;
  for (Warning& warning : timing_warnings(result.timings->time_s, method.stopping)) {
    warnings.push_back(std::move(warning));
  }
  return warnings;
}

// What a run on a GPU needs of it besides its declared work.
void count_traffic(PreparedCase& prepared, Result& result) {
  struct FirstCall final : Call {
    [[nodiscard]] std::int64_t index() const override { return 0; }
    void stage(std::string_view /*name*/) override {}
  } call;
  // A longer run may be millions of launches, which are too many to hold.
  constexpr double kLongestCountedS = 2;
  Traffic traffic;
  if (result.timings->host_time_s.median <= kLongestCountedS)
    traffic.launches = prepared.device().count_launches([&] { prepared.run(call); });
  if (prepared.buffers().transfers()) {
    traffic.upload_bytes = prepared.buffers().upload_bytes();
    traffic.download_bytes = prepared.buffers().download_bytes();
  }
  if (traffic.launches || traffic.upload_bytes) result.traffic = traffic;
}

// Compares the timed inputs' outputs, and then each probe's, up to the first that is wrong.
void check(const Workload& workload, Arrays& inputs, const Outputs& outputs, double tolerance,
           std::vector<Probe>& probes, const std::function<Outputs()>& run_again, Result& result) {
  const auto passes = [&](const Outputs& found, const std::string& name, double allowed) {
    Checker checker(inputs, found);
    workload.verify(result.spec.task(), checker);
    const Verdict verdict = checker.judge(name, allowed);
    result.checks.push_back(verdict.check);
    if (!verdict.check.passed) {
      const std::string where = result.checks.size() > 1 ? " in the " + name + " check" : "";
      result.fail("wrong answer" + where + ": " + verdict.reason);
    }
    return verdict.check.passed;
  };
  if (!passes(outputs, "timed inputs", tolerance)) return;
  for (Probe& probe : probes) {
    exchange(inputs, probe.inputs);
    const bool passed = passes(run_again(), probe.name, probe.tolerance);
    exchange(inputs, probe.inputs);
    if (!passed) return;
  }
}

}  // namespace

void measure(const Workload& workload, const Method& method, Arrays& inputs,
             platform::Device& device, const Observer& observer, Result& result,
             const Instruments& instruments) {
  const auto report = [&](const char* phase, std::optional<double> left_s) {
    if (observer.progress) observer.progress(phase, left_s);
  };
  const Case task = result.spec.task();
  PreparedCase prepared(workload, result.spec, inputs, device, method);
  result.metrics = prepared.metrics();
  result.choices = prepared.choices();
  result.work = prepared.problem().work;
  result.memory += prepared.reserved();
  if (method.survey) return result.skip(SkipCause::survey, "prepared, but not run");
  std::vector<Probe> probes = method.verify ? workload.probes(task) : std::vector<Probe>();

  report("first run", std::nullopt);
  Timing timing(prepared, result.spec, method);
  const Burst burst = [&] { return timing.burst(); };
  RunOutputs fetched(workload, task, prepared, inputs);
  const bool needs_outputs = method.verify || observer.outputs || fetched.derives();
  const auto checks_s = [&] {
    const bool needs_run = needs_outputs && !timing.outputs_are_fresh();
    return static_cast<double>(probes.size() + (needs_run ? 1 : 0)) * timing.cycle_s();
  };
  const double energy_s = method.energy_window_s ? energy_time_s(*method.energy_window_s) : 0;
  report("timing", timing.expected_s() + energy_s + checks_s());
  GpuLog log(instruments.gpu_state);
  result.timings = timing.measure(log);
  result.gpu = log.finish(result.timings->time_s.count);
  if (const std::optional<double>& limit_s = method.stopping.deadline_s)
    result.deadline = {*limit_s, timing.missed_share()};
  if (method.energy_window_s && instruments.energy) {
    report("measuring energy", energy_s + checks_s());
    result.energy = measure_energy(burst, instruments.energy(), own_domain(result.spec.device.kind),
                                   *method.energy_window_s);
  }
  result.warnings = warnings_for(result, method, timing);

  // The checked run comes after the timed ones, so that a kernel which goes wrong, or goes idle,
  // only when it is repeated is caught.
  if (needs_outputs) {
    report("checking", checks_s());
    const auto run_again = [&] {
      timing.run_afresh();
      return fetched.fetch();
    };
    const Outputs outputs = timing.outputs_are_fresh() ? fetched.fetch() : run_again();
    for (const auto& [name, metric] : fetched.metrics()) result.metrics[name] = metric;
    if (observer.outputs) observer.outputs(outputs);
    if (method.verify)
      check(workload, inputs, outputs, prepared.problem().tolerance, probes, run_again, result);
  }
  if (method.ceilings && result.timings) count_traffic(prepared, result);
  if (observer.passed && result.status == Status::ok) {
    timing.run_afresh();  // A probe's inputs may still be on the device.
    observer.passed(burst);
  }
}

}  // namespace bench::harness
