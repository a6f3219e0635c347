// Results in the formats of other tools. Cases that have no time are left out.
#pragma once

#include <string>
#include <vector>

#include "model/result.hpp"

namespace bench::render {

/// Google Benchmark's JSON. A repetition is a round or, where there was only one, a sample.
std::string gbench_json(const RunContext& context, const std::vector<Result>& results);

/// The input of github-action-benchmark's tool `customSmallerIsBetter`.
std::string github_action_json(const std::vector<Result>& results);

}  // namespace bench::render
