#pragma once

#include <optional>
#include <vector>

#include "model/result.hpp"

namespace bench::analysis {

/// How many times faster each result is than the first timed one that solves the same problem,
/// which is one whose parameters differ only in variants. Empty where there is nothing to compare
/// with. Where those results span devices, all are compared by host time.
std::vector<std::optional<double>> speedups(const std::vector<Result>& results,
                                            const std::vector<Parameter>& parameters);

}  // namespace bench::analysis
