#pragma once

#include <vector>

#include "model/identity.hpp"

namespace bench {

/// One result from several of the same case, of which there must be at least one. If any has no
/// time, then neither has the whole. It has each kind of warning that any of them has.
Result combine_rounds(const std::vector<Result>& rounds);
Result combine_rounds(const std::vector<const Result*>& rounds);

/// Combines the results that have the same key as if they were rounds, and keeps their order.
std::vector<Result> combine_repeats(std::vector<Result> results, CaseKey key);

}  // namespace bench
