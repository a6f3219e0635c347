#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/result.hpp"

namespace bench::harness {

/// A warning whose message says what was `seen`, and what to do about that kind.
Warning warn(WarningKind kind, const std::string& seen);

/// What makes these timings less trustworthy than they look.
std::vector<Warning> timing_warnings(const Statistics& time_s, const StoppingRule& rule);

/// Replaces the warnings that each round had about its samples with those that the whole has.
void review_rounds(Result& whole, const StoppingRule& rule);

/// What the sensors saw of throttling, and which of them were missed.
std::vector<Warning> sensor_warnings(const Result& result);

/// Says so if the case's threads were kept waiting for a CPU, or if it shared its GPU.
std::vector<Warning> load_warnings(const Result& result);

/// Says so if a check allowed more than the workload's tolerance.
std::optional<Warning> tolerance_warning(const Result& result);

/// Says so if the time is far under what the device's ceilings allow for the declared work.
std::optional<Warning> speed_warning(const Result& result);

/// What makes any timing under these conditions less trustworthy.
std::vector<Warning> condition_warnings(const CaseSpec& spec, const Method& method);

}  // namespace bench::harness
