#pragma once

#include <optional>

#include "model/result.hpp"

namespace bench::analysis {

/// The limit under which a run of the case would take longest. Empty without a time or a count of
/// the work, or if a ceiling that the case draws on is unknown, since that might be the one.
std::optional<Bound> find_bound(const Result& result, const Ceilings& ceilings);

}  // namespace bench::analysis
