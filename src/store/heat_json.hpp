// Heating runs, as keys that a result document has besides its own.
#pragma once

#include <vector>

#include "json/json.hpp"
#include "model/heat.hpp"

namespace bench::store {

/// "thermal" has every run, and "fit" is that of the first.
Json heat_keys(const std::vector<HeatRun>& runs, double limit_c);

/// The runs in such a document, with their samples and without their fits. Throws `InputError`.
std::vector<HeatRun> heat_runs_from(const Json& json);

}  // namespace bench::store
