#pragma once

#include "model/comparison.hpp"
#include "model/fleet.hpp"
#include "model/result_file.hpp"
#include "text/strings.hpp"

namespace bench::render {

/// Writes a result file that also has the keys of a comparison's JSON, so that one file serves both
/// a script that wants the verdicts and `bench history`.
void write_verdict_file(const Comparison& comparison, const ResultFile& results,
                        const TextSink& sink);

/// Writes what `bench fleet --format json` prints.
void write_fleet_file(const Fleet& fleet, const TextSink& sink);

}  // namespace bench::render
