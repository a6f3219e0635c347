// A history's steps and series as the rows of CSV, and the objects of JSON.
#pragma once

#include "render/export/records.hpp"

namespace bench::render {

Record record_of(const TrendStep& found, Cost by);
Record record_of(const Trend& trend, const History& history);

/// The names of a step's cells, for a header that has no rows under it.
std::vector<std::string> step_record_names(Cost by);

}  // namespace bench::render
