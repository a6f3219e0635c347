#pragma once

#include <functional>

#include "render/export/records.hpp"
#include "text/strings.hpp"

namespace bench::render {

/// Writes a row for each of `count` records, and a column for each name that any of them has.
/// `record_at` is called twice for each, so that they need not all be in memory. A record's
/// parameters must come before its metrics.
///
/// Where two cells would need one column, a fixed one keeps the name, or else the parameter. The
/// other gets "param_" or "metric_" before it. Control characters are replaced, and text that a
/// spreadsheet would take for a formula gets an apostrophe before it.
void write_csv(std::size_t count, const std::function<Record(std::size_t)>& record_at,
               const TextSink& sink);

void write_csv(const std::vector<Record>& records, const TextSink& sink);

}  // namespace bench::render
