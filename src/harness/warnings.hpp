#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/result.hpp"

namespace bench::harness {

enum class Warning {
  long_run,
  few_samples,
  noise,
  drift,
  launch_gaps,
  launch_blocking,
  oversubscribed,
  profiled,
  profiled_choice,
  unverified,
  unoptimised,
  throttled,
  no_energy,
};

/// "code: what was seen; what to do about it"
std::string warn(Warning warning, const std::string& seen);

/// What makes these timings less trustworthy than they look.
std::vector<std::string> timing_warnings(const Statistics& time_s, const StoppingRule& rule);

/// Replaces the warnings that each round had about its samples with those that the whole has.
void review_rounds(Result& whole, const StoppingRule& rule);

/// What the sensors saw of throttling, and which of them were missed.
std::vector<std::string> sensor_warnings(const Result& result);

/// What makes any timing under these conditions less trustworthy.
std::vector<std::string> condition_warnings(const CaseSpec& spec, const Method& method);

}  // namespace bench::harness
