#include "harness/check/run_watch.hpp"

#include <algorithm>
#include <numeric>

#include "harness/check/memory_watch.hpp"
#include "harness/check/values.hpp"
#include "harness/check/wrong_answer.hpp"

namespace bench::harness {
namespace {

constexpr const char* kRepeatedRuns = "repeated runs";

// A fault on one run in 50 escapes this many runs once in 400 times.
constexpr std::int64_t kEnoughCheckedRuns = 300;

// A check moves data between caches, which shows in the time of a shorter run than this.
constexpr double kUndisturbedRunS = 5e-3;

// The share of a long load's time that may go on checks.
constexpr double kBurstCheckShare = 0.01;

[[noreturn]] void report_late_write() {
  throw WrongAnswer(
      {.name = kRepeatedRuns},
      "unfinished work: the outputs changed after the run had returned, so the kernel "
      "leaves work to a thread that it does not wait for");
}

bool is_within(const Array& found, const Array& accepted, const ArraySpec& spec, double tolerance) {
  constexpr std::int64_t kValuesAtOnce = 4096;
  OutputErrors errors(spec.name, found, tolerance, spec.blocks);
  with_values(accepted, [&](auto values) {
    for (std::int64_t at = 0; at < std::ssize(values); at += kValuesAtOnce) {
      const auto some = values.subspan(at, std::min(kValuesAtOnce, std::ssize(values) - at));
      errors.compare(at, std::vector<double>(some.begin(), some.end()));
    }
  });
  return errors.judge(true).fault.empty();
}

}  // namespace

RunWatch::RunWatch(PreparedCase& prepared, Executor& executor, Cache cache, Judge judge)
    : prepared_(prepared),
      executor_(executor),
      cache_(cache),
      judge_(std::move(judge)),
      cycle_(prepared.problem().cycle),
      runs_checked_(cycle_) {
  for (const Buffers::Buffer& buffer : prepared.buffers().all()) {
    if (!buffer.is_output()) continue;
    outputs_.push_back(&buffer);
    works_in_place_ = works_in_place_ || buffer.is_input();
    if (cycle_ > 1 && (buffer.is_input() || !buffer.spec.sliced)) runs_stand_alone_ = false;
  }
  accepted_ = cycle_fingerprints();
}

void RunWatch::require_settled() const {
  if (cycle_fingerprints() != accepted_) report_late_write();
}

Lap RunWatch::sample(const Pass& pass, std::int64_t runs) {
  const bool is_sensitive = cache_ == Cache::warm && last_run_s_ < kUndisturbedRunS;
  // A run that works in place has a known answer only if it starts from restored arrays.
  const bool checks = runs_stand_alone_ && (!works_in_place_ || (runs == 1 && !is_sensitive));
  if (checks && works_in_place_) executor_.rewind();
  if (checks && is_sensitive) {
    // Untimed runs warm the caches again. Their number lets samples start all round the cycle.
    std::int64_t untimed = 1;
    while (std::gcd(untimed + runs, cycle_) != 1) ++untimed;
    executor_.run_on(Timer::host, untimed, 1);
  }
  Lap lap = executor_.run(pass, runs);
  if (checks) check_last_run();
  if (checks && !is_sensitive && runs == 1) ++runs_in_a_row_;
  last_run_s_ = lap.host_seconds / static_cast<double>(runs);
  return lap;
}

// Checks of every second run, or of the last in each batch, could all miss a fault that comes at a
// fixed interval. So only checks of successive runs count towards enough.
void RunWatch::audit_for(double budget_s) {
  const double end_s = platform::now_s() + budget_s;
  for (bool more = true; more;) {
    const double before_s = platform::now_s();
    audit();
    more = runs_in_a_row_ < kEnoughCheckedRuns && 2 * platform::now_s() - before_s < end_s;
  }
}

std::int64_t RunWatch::after_burst() {
  const double before_s = platform::now_s();
  if (before_s < next_burst_check_s_) return 0;
  const bool needs_runs = works_in_place_ || !runs_stand_alone_;
  needs_runs ? audit() : check_last_run();
  const std::int64_t runs = needs_runs ? cycle_ : 0;
  const double idle_s = platform::now_s() - before_s - last_run_s_ * static_cast<double>(runs);
  next_burst_check_s_ = before_s + idle_s / kBurstCheckShare;
  return runs;
}

// Of what run `index` of the cycle leaves complete: its own slices and, if it is the last, the
// rest.
Fingerprint RunWatch::fingerprint(std::int64_t index) const {
  Fingerprint total = 0;
  for (const Buffers::Buffer* buffer : outputs_) {
    const std::size_t slice = buffer->bytes / cycle_;
    if (buffer->spec.sliced) {
      total = 31 * total + fingerprint_of(buffer->region().subspan(index * slice, slice));
    } else if (index == cycle_ - 1) {
      total = 31 * total + fingerprint_of(buffer->region());
    }
  }
  return total;
}

std::vector<Fingerprint> RunWatch::cycle_fingerprints() const {
  std::vector<Fingerprint> all(cycle_);
  for (std::int64_t index = cycle_; index-- > 0;) all[index] = fingerprint(index);
  return all;
}

void RunWatch::audit() {
  executor_.rewind();
  executor_.run_on(Timer::host, cycle_, 1);
  const std::vector<Fingerprint> seen = cycle_fingerprints();
  if (seen != accepted_) examine([&] { return cycle_fingerprints() == seen; });
  runs_checked_ += cycle_;
  runs_in_a_row_ += cycle_;
}

void RunWatch::check_last_run() {
  const std::int64_t index = (executor_.index() + cycle_ - 1) % cycle_;
  const Fingerprint seen = fingerprint(index);
  if (seen != accepted_[index]) examine([&] { return fingerprint(index) == seen; });
  ++runs_checked_;
}

bool RunWatch::is_near_accepted() const {
  for (std::size_t i = 0; i < accepted_copies_.size(); ++i) {
    if (!is_within(*outputs_[i]->fetched, accepted_copies_[i], outputs_[i]->spec,
                   prepared_.problem().tolerance))
      return false;
  }
  return !accepted_copies_.empty();
}

// The outputs are not those of the first cycle. A copy of the first such outputs that prove right
// spares working out the reference each time.
void RunWatch::examine(const std::function<bool()>& is_unchanged) {
  std::optional<Verdict> verdict;
  if (!is_near_accepted()) {
    require_intact(prepared_.buffers());
    verdict = judge_();
  }
  if (!is_unchanged()) report_late_write();
  if (verdict && !verdict->check.passed) {
    verdict->check.name = kRepeatedRuns;
    throw WrongAnswer(verdict->check,
                      "wrong answer in a later run, after the first was right: " + verdict->reason);
  }
  if (!accepted_copies_.empty()) return;
  for (const Buffers::Buffer* buffer : outputs_)
    accepted_copies_.push_back(resized(*buffer->fetched, buffer->spec.shape));
}

}  // namespace bench::harness
