// What a table of thresholds holds, however it is shown.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/threshold.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// Rows that differ in the values of their fields, and in nothing else.
struct ThresholdBlock {
  std::span<const ThresholdRow> rows;
  std::string heading;  ///< The workload, and the fields that the rows share.
  Grid labels;          ///< For each row, the fields that differ.
};

/// They point into `thresholds`.
std::vector<ThresholdBlock> threshold_blocks(const Thresholds& thresholds);

/// Its place on the axis, or "none".
std::string crossover_text(const ThresholdRow& row);

/// `a`, `b`, "tie", "failed" or "skipped".
std::string winner_text(const ThresholdPoint& point, const std::string& a, const std::string& b);

/// "2.4x", or empty if neither won.
std::string margin_text(const ThresholdPoint& point);

/// "3 calls", or empty if there is no upload to repay or `point` is null.
std::string payback_text(const ThresholdPoint* point);

}  // namespace bench::render
