#include "runner/time_limit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "external/tools.hpp"
#include "text/units.hpp"

namespace bench::runner {
namespace {

constexpr double kLeastDefaultS = 120;

// Python libraries compile a function when it is first called, which can take minutes.
constexpr double kLeastPythonDefaultS = 300;

// By default, a case may take this many times as long as its work or its own estimate suggests.
constexpr double kDefaultMargin = 20;

// These rates are far below those of any device, so that a slow case is not taken for a hung one.
constexpr double kSlowCpuOperationsPerS = 1e9;
constexpr double kSlowGpuOperationsPerS = 1e10;
constexpr double kSlowInputBytesPerS = 1e7;

// The runner looks several times a second. A longer gap means that it was suspended, as by Ctrl-Z,
// and the worker with it.
constexpr double kLongestCountedGapS = 1;

double default_allowance_s(const Job& job) {
  if (job.method.profile) return HUGE_VAL;  // A profiler may replay each kernel many times.
  const Result& planned = job.planned;
  const double rate =
      planned.spec.device.kind == DeviceKind::cpu ? kSlowCpuOperationsPerS : kSlowGpuOperationsPerS;
  const double least_s = planned.spec.interpreter().empty() ? kLeastDefaultS : kLeastPythonDefaultS;
  return least_s + kDefaultMargin * (planned.work.flops + planned.work.bytes) / rate +
         static_cast<double>(planned.memory.host_bytes) / kSlowInputBytesPerS;
}

}  // namespace

TimeLimit::TimeLimit(const Job& job)
    : is_default_(!job.method.timeout_s),
      allowance_s_(job.method.timeout_s.value_or(default_allowance_s(job))),
      limit_s_(allowance_s_),
      loading_limit_s_(external::loading_limit_s(job.method.timeout_s)),
      phase_(job.planned.spec.impl.source ? kLoadingPhase : kFirstPhase) {}

void TimeLimit::advance(double seconds) { elapsed_s_ += std::min(seconds, kLongestCountedGapS); }

void TimeLimit::note(const Progress& news) {
  if (phase_ == kLoadingPhase) restart();
  phase_ = news.phase;
  if (!is_default_) return;
  limit_s_ =
      std::max(limit_s_, elapsed_s_ + allowance_s_ + kDefaultMargin * news.left_s.value_or(0));
}

std::string TimeLimit::reason() const {
  return fmt::format("timed out after {}, in the phase '{}'; if it is only slow, {} --timeout",
                     format_duration(current_limit_s()), phase_,
                     is_default_ ? "give a longer" : "raise");
}

}  // namespace bench::runner
