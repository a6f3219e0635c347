#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cost.hpp"

namespace bench {

/// One side of a threshold: a device, an implementation or a number of threads.
struct Rival {
  std::string id;        ///< For programs: "cuda:0", "tuned" or "4".
  std::string label{};   ///< For people: the same, or "4 threads".
  std::string detail{};  ///< The device's model, or the implementation's file.
};

struct Rivals {
  Rival a;
  Rival b;
  Between between = Between::device;
};

/// What a sentence calls them.
inline const char* plural_noun(Between between) {
  return std::array{"devices", "implementations", "thread counts"}.at(
      static_cast<std::size_t>(between));
}

/// Of the two rivals.
enum class Winner {
  a,
  b,
  tie,
  failed,   ///< The case failed on one of them.
  skipped,  ///< It is impossible on one of them.
};

/// One case, as both rivals ran it.
struct ThresholdPoint {
  Value at;  ///< Its place on the axis.
  Winner winner = Winner::skipped;
  std::optional<double> a{};  ///< What a call costs on each.
  std::optional<double> b{};

  /// If B is another device and wins, after how many calls it has made up for its one-off upload.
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

struct Thresholds : Rivals {
  std::vector<ThresholdRow> rows;
  Cost by = Cost::time;
};

}  // namespace bench
