// Telling apart the series of a log that has several, such as one for each GPU.
#pragma once

#include <vector>

#include "logs/column_search.hpp"
#include "model/heat.hpp"

namespace bench::logs {

/// Those of the columns that say which series a row is in: they are named like an identifier, or
/// their values take turns. One that adds nothing to those before it is left out.
Candidates series_keys(const Candidates& columns);

/// Throws `InputError` if the samples look like several series that take turns.
void refuse_interleaving(const std::vector<HeatSample>& samples);

}  // namespace bench::logs
