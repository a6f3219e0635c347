// Flat lists of named values: the rows of CSV, and the small objects of JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/subjects.hpp"

namespace bench::render {

struct Cell {
  /// Who chose the name. Workloads name their own parameters and metrics, so cells of different
  /// origins may have the same name.
  enum class Origin { fixed, parameter, metric };

  std::string name;
  Value value;
  Origin origin = Origin::fixed;
};

using Record = std::vector<Cell>;

template <class T>
Value or_empty(const std::optional<T>& value) {
  return value ? Value(*value) : Value();
}

inline Value null_if_empty(const std::string& text) { return text.empty() ? Value() : Value(text); }

/// In base units and full precision, without the samples.
Record record_of(const Result& result);

Record record_of(const ComparedCase& item, Cost by);
Record record_of(const ThresholdPoint& point, const Thresholds& thresholds);
Record record_of(const PickCandidate& candidate, Cost by);

}  // namespace bench::render
