#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cost.hpp"

namespace bench {

/// Of two devices, A and B.
enum class Winner {
  a,
  b,
  tie,
  failed,   ///< The case failed on one of them.
  skipped,  ///< It is impossible on one of them.
};

/// One case on both devices.
struct ThresholdPoint {
  Value at;  ///< Its place on the axis.
  Winner winner = Winner::skipped;
  std::optional<double> a{};  ///< What a call costs on each.
  std::optional<double> b{};

  /// If B wins, after how many calls it has made up for its one-off upload.
  std::optional<std::int64_t> payback_calls{};

  [[nodiscard]] double position() const {
    const auto* whole = std::get_if<std::int64_t>(&at);
    return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(at);
  }

  /// How many times better B is.
  [[nodiscard]] std::optional<double> speedup() const {
    return a && b && *a > 0 && *b > 0 ? std::optional(*a / *b) : std::nullopt;
  }
};

/// The points that differ only in their place on one axis.
struct ThresholdRow {
  std::string workload;
  std::string over;
  Params::Entries fields;              ///< The other parameters, and the settings.
  std::vector<ThresholdPoint> points;  ///< In ascending order.

  /// The first point from which B wins every one that could be run, or null.
  [[nodiscard]] const ThresholdPoint* crossover() const {
    const ThresholdPoint* first = nullptr;
    for (const ThresholdPoint& point : points) {
      if (point.winner == Winner::b && first == nullptr) first = &point;
      if (point.winner != Winner::b && point.winner != Winner::skipped) first = nullptr;
    }
    return first;
  }
};

struct Thresholds {
  DeviceInfo a;
  DeviceInfo b;
  std::vector<ThresholdRow> rows;
  Cost by = Cost::time;
};

}  // namespace bench
