#include "harness/check/run_watch.hpp"

#include "harness/check/memory_watch.hpp"
#include "harness/check/wrong_answer.hpp"

namespace bench::harness {
namespace {

constexpr const char* kRepeatedRuns = "repeated runs";

// A fault on one run in 50 escapes 300 checked runs once in 430 times, and 200 once in 57. A GPU
// has the smaller number because opening it has already kept the user waiting. More are made, up
// to a limit, for as long as that adds little to the wait.
constexpr std::int64_t kEnoughCheckedCpuRuns = 300;
constexpr std::int64_t kEnoughCheckedGpuRuns = 200;
constexpr std::int64_t kMostCheckedRuns = 600;
constexpr double kShortWaitS = 0.6;

// A check moves data between caches, which shows in the time of a shorter sample than this. A GPU's
// cores share the cache that matters, so there it moves less.
constexpr double kUndisturbedCpuSampleS = 5e-3;
constexpr double kUndisturbedGpuSampleS = 5e-4;

[[noreturn]] void report_late_write() {
  throw WrongAnswer(
      {.name = kRepeatedRuns},
      "unfinished work: the outputs changed after the run had returned, so the kernel "
      "leaves work to a thread that it does not wait for");
}

}  // namespace

RunWatch::RunWatch(PreparedCase& prepared, Timing& timing, Cache cache, bool exact, Judge judge)
    : prepared_(prepared),
      timing_(timing),
      executor_(timing.executor()),
      cache_(cache),
      exact_(exact),
      judge_(std::move(judge)),
      cycle_(prepared.problem().cycle),
      accepted_(prepared),
      runs_checked_(cycle_) {
  for (const Buffers::Buffer& buffer : prepared.buffers().all()) {
    if (!buffer.is_output()) continue;
    works_in_place_ = works_in_place_ || buffer.is_input();
    if (cycle_ > 1 && (buffer.is_input() || !buffer.spec.sliced)) runs_stand_alone_ = false;
  }
}

void RunWatch::require_settled() const {
  if (accepted_.current({}) != accepted_.accepted({})) report_late_write();
}

bool RunWatch::is_sensitive(std::int64_t runs) const {
  return cache_ == Cache::warm &&
         last_run_s_ * static_cast<double>(runs) <
             (prepared_.device().is_host() ? kUndisturbedCpuSampleS : kUndisturbedGpuSampleS);
}

Lap RunWatch::sample(const Pass& pass, std::int64_t runs) {
  const bool sensitive = is_sensitive(runs);
  // A run that works in place has a known answer only if it starts from restored arrays.
  const bool can_restore = runs == 1 && !sensitive && prepared_.buffers().resets_quickly();
  const bool checks = runs_stand_alone_ && (!works_in_place_ || can_restore);
  if (checks && works_in_place_) executor_.rewind();
  // A sample that is thrown away puts the caches back as they were before the last check. A batch
  // always gets one, because a check also displaces the launches of its graph.
  if (checks && cache_ == Cache::warm && (sensitive || runs > 1)) executor_.repeat(pass, runs);
  Lap lap = executor_.run(pass, runs);
  if (checks) check_last_runs(runs);
  if (checks && !sensitive && runs == 1) ++runs_in_a_row_;
  last_run_s_ = lap.host_seconds / static_cast<double>(runs);
  return lap;
}

// Checks of every second run, or of the last in each batch, could all miss a fault that comes at a
// fixed interval. So only checks of successive runs count towards enough.
void RunWatch::audit_for(double budget_s) {
  const std::int64_t enough =
      prepared_.device().is_host() ? kEnoughCheckedCpuRuns : kEnoughCheckedGpuRuns;
  const double start_s = platform::now_s();
  for (bool more = true; more;) {
    const double before_s = platform::now_s();
    audit();
    const double after_next_s = 2 * platform::now_s() - before_s - start_s;
    const std::int64_t wanted = after_next_s < kShortWaitS ? kMostCheckedRuns : enough;
    more = runs_in_a_row_ < wanted && after_next_s < budget_s;
  }
}

std::int64_t RunWatch::after_burst(std::int64_t runs) {
  const double before_s = platform::now_s();
  if (!burst_checks_.is_due(before_s)) return 0;
  const bool needs_runs = works_in_place_ || !runs_stand_alone_;
  needs_runs ? audit() : check_last_runs(runs);
  const std::int64_t made = needs_runs ? cycle_ : 0;
  const double idle_s = platform::now_s() - before_s - last_run_s_ * static_cast<double>(made);
  burst_checks_.note(before_s, idle_s);
  return made;
}

std::int64_t RunWatch::checked_burst() {
  const std::int64_t before = runs_checked_;
  for (const double end_s = platform::now_s() + kBurstS; platform::now_s() < end_s;) {
    executor_.run_on(timing_.timer(), cycle_, 1);
    check_last_runs(cycle_);
  }
  return runs_checked_ - before;
}

// A graph is what was timed, but it does not run the kernel's host code. So where there is one,
// audits take turns to launch the kernel directly and to replay the graph.
void RunWatch::audit() {
  if (audits_++ % 2 == 1 && timing_.timer() == Timer::graph) {
    timing_.run_afresh();
  } else {
    executor_.rewind();
    executor_.run_on(Timer::host, cycle_, 1);
  }
  check({});
  runs_checked_ += cycle_;
  runs_in_a_row_ += cycle_;
}

// Each run overwrites the outputs of the one a cycle before, so at most a cycle can be checked.
void RunWatch::check_last_runs(std::int64_t runs) {
  const bool is_whole = runs >= cycle_;
  check(is_whole ? AcceptedOutputs::Part() : executor_.last_index());
  runs_checked_ += is_whole ? cycle_ : 1;
}

// If the outputs are not those of the first cycle, a copy of the first such outputs that prove
// right spares working out the reference each time.
void RunWatch::check(AcceptedOutputs::Part part) {
  const platform::Fingerprint seen = accepted_.current(part);
  if (seen == accepted_.accepted(part)) return;
  std::optional<Verdict> verdict;
  if (!accepted_.is_near_copy()) {
    require_intact(prepared_);
    verdict = judge_();
  }
  if (accepted_.current(part) != seen) report_late_write();
  if (verdict && !verdict->check.passed) {
    verdict->check.name = kRepeatedRuns;
    throw WrongAnswer(verdict->check,
                      "wrong answer in a later run, after the first was right: " + verdict->reason);
  }
  if (exact_) {
    throw WrongAnswer({.name = kRepeatedRuns},
                      "wrong answer in a later run: it is close to that of the first, but should "
                      "have the very same bits");
  }
  accepted_.keep_copy();
}

}  // namespace bench::harness
