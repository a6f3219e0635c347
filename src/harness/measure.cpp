#include "harness/measure.hpp"

#include <algorithm>
#include <functional>

#include "harness/check/case_check.hpp"
#include "harness/check/wrong_answer.hpp"
#include "harness/profiler.hpp"
#include "harness/timing.hpp"
#include "harness/warnings.hpp"

namespace bench::harness {
namespace {

bool had_a_choice(const Result& result) {
  return result.choices && std::ranges::any_of(result.choices->candidates,
                                               [](std::int64_t count) { return count > 1; });
}

Warning graph_warning(GraphObstacle obstacle) {
  const std::string outcome = ", so each run is timed with a wait for the whole device";
  switch (obstacle) {
    case GraphObstacle::other_stream:
      return warn(WarningKind::other_stream, "the kernel queues work on another stream" + outcome);
    case GraphObstacle::own_stream:
      return warn(
          WarningKind::host_timed,
          "JAX has a stream of its own, so the host's clock times each call and the wait for it");
    default:
      return warn(WarningKind::launch_gaps, "the run cannot be recorded as a CUDA graph" + outcome);
  }
}

std::vector<Warning> warnings_for(const Result& result, const Method& method,
                                  const Timing& timing) {
  std::vector<Warning> warnings = condition_warnings(result.spec, method);
  if (timing.graph_obstacle()) warnings.push_back(graph_warning(*timing.graph_obstacle()));
  if (method.profile && !result.was_traced() && method.choices.empty() && had_a_choice(result)) {
    warnings.push_back(
        warn(WarningKind::profiled_choice, "a profiler can change which algorithm is the fastest"));
  }
  if (const std::optional<Warning> widened = tolerance_warning(result))
    warnings.push_back(*widened);
  for (Warning& warning : sensor_warnings(result)) warnings.push_back(std::move(warning));
  if (method.profile) return warnings;
  for (Warning& warning : load_warnings(result)) warnings.push_back(std::move(warning));
  for (Warning& warning : timing_warnings(result.timings->time_s, method.stopping)) {
    warnings.push_back(std::move(warning));
  }
  return warnings;
}

// What a run on a GPU needs of it besides its declared work.
void count_traffic(PreparedCase& prepared, Result& result) {
  // A longer run may be millions of launches, which are too many to hold.
  constexpr double kLongestCountedS = 2;
  Traffic traffic;
  if (result.timings->host_time_s.median <= kLongestCountedS)
    traffic.launches = prepared.count_launches();
  if (prepared.buffers().transfers()) {
    traffic.upload_bytes = prepared.buffers().upload_bytes();
    traffic.download_bytes = prepared.buffers().download_bytes();
  }
  if (traffic.launches || traffic.upload_bytes) result.traffic = traffic;
}

// Returns the warning that says why, if there can be no profile.
std::optional<Warning> add_profile(Timing& timing, const Method& method, Result& result) {
  try {
    result.profile = take_profile(timing.executor(), result.spec.device.kind, method.stopping);
    return std::nullopt;
  } catch (const UnavailableError& error) {
    return warn(WarningKind::no_profile, error.what());
  }
}

// How long the check may go on making runs: what is left of the time allowed, up to half of it.
// Noisy samples can use all of that time, and the check then still gets a quarter. A case with a
// set number of samples is meant to be quick, and gets at most as long as those took.
double spare_time_s(const StoppingRule& rule, double spent_s) {
  const double spare_s =
      std::clamp(rule.max_time_s - spent_s, rule.max_time_s / 4, rule.max_time_s / 2);
  return rule.reps ? std::min(spare_s, spent_s) : spare_s;
}

void time_and_check(const Workload& workload, const Method& method, Arrays& inputs,
                    PreparedCase& prepared, const Observer& observer, Result& result,
                    const Instruments& instruments) {
  const auto report = [&](const char* phase, std::optional<double> left_s) {
    if (observer.progress) observer.progress(phase, left_s);
  };
  CaseCheck check(workload, method, inputs, prepared, observer.outputs, result);
  report("first run", std::nullopt);
  const auto count_gpu_others = [&] {
    return instruments.other_gpu_processes ? instruments.other_gpu_processes() : std::nullopt;
  };
  const std::optional<std::int64_t> gpu_others_before = count_gpu_others();
  CpuLog cpu_log(instruments.cpu_times, instruments.threads);
  Timing timing(prepared, result.spec, method, cpu_log);
  check.before_timing(timing);

  const double energy_s = method.energy_window_s ? energy_time_s(*method.energy_window_s) : 0;
  report("timing", timing.expected_s() + energy_s + check.expected_s());
  GpuLog log(instruments.gpu_state);
  const double before_s = platform::now_s();
  result.timings = timing.measure(std::bind_front(&CaseCheck::sample, &check), log);
  const double spare_s = spare_time_s(method.stopping, platform::now_s() - before_s);
  result.gpu = log.finish(result.timings->time_s.count);
  if (result.gpu) result.gpu->other_processes = std::max(gpu_others_before, count_gpu_others());
  cpu_log.report(result);
  if (const std::optional<double>& limit_s = method.stopping.deadline_s)
    result.deadline = {*limit_s, timing.missed_share()};

  // After a wait, this thread may wake on a CPU to which another is pinned, and nothing moves it
  // back.
  const Burst burst = [&] {
    cpu_log.before_stretch(platform::now_s());
    return check.burst();
  };
  if (method.energy_window_s && instruments.energy) {
    report("measuring energy", energy_s + check.expected_s());
    result.energy = measure_energy(burst, instruments.energy(), own_domain(result.spec.device.kind),
                                   *method.energy_window_s);
  }
  const std::optional<Warning> no_profile =
      method.profile ? add_profile(timing, method, result) : std::nullopt;
  if (method.verify) report("checking", check.expected_s());
  check.after_timing(spare_s);
  result.warnings = warnings_for(result, method, timing);
  if (no_profile) result.warnings.push_back(*no_profile);
  if (check.saw_one_answer()) {
    result.warnings.push_back(
        warn(WarningKind::fixed_answer,
             "no inputs were found that change the answer, so a cached one would pass"));
  }

  if (method.ceilings) count_traffic(prepared, result);
  if (observer.passed) {
    timing.run_afresh();  // A probe's inputs may still be on the device.
    observer.passed(burst);
  }
}

}  // namespace

void measure(const Workload& workload, const Method& method, Arrays& inputs,
             platform::Device& device, const Observer& observer, Result& result,
             const Instruments& instruments, LoadedCode* outside) {
  PreparedCase prepared(workload, result.spec, inputs, device, method, outside);
  result.metrics = prepared.metrics();
  result.choices = prepared.choices();
  result.work = prepared.problem().work;
  result.memory += prepared.reserved();
  if (method.survey) return result.skip(SkipCause::survey, "prepared, but not run");
  try {
    time_and_check(workload, method, inputs, prepared, observer, result, instruments);
  } catch (const WrongAnswer& wrong) {
    result.checks.push_back(wrong.check);
    result.fail(wrong.what());
  }
}

}  // namespace bench::harness
