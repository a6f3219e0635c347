#pragma once

#include <vector>

#include "json/json.hpp"
#include "model/heat.hpp"

namespace bench::store {

struct SavedHeatRun {
  HeatRun run;
  double limit_c = 0;
};

/// The runs under "thermal" in a result document, if any, with the fits that were saved. Throws
/// `InputError`.
std::vector<SavedHeatRun> saved_heat_runs(const Json& document);

}  // namespace bench::store
