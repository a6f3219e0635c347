#pragma once

#include <string>
#include <vector>

#include "model/cost.hpp"
#include "stats/statistics.hpp"

namespace bench::render {

struct Axis {
  enum class Spacing { linear, from_zero, log };

  std::string label;

  /// Ticks have it, with a prefix. "%" shows shares as percentages, and "x" is for ratios.
  std::string unit{};
  Spacing spacing = Spacing::linear;
  std::vector<double> covers{};  ///< Values to make room for, besides those that are drawn.
  std::vector<double> ticks{};   ///< In ascending order. If there are none, it has round ones.

  [[nodiscard]] std::string title() const;
};

/// An axis for time, energy or memory.
Axis cost_axis(Cost cost);

/// For amounts that are not negative: logarithmic if the least would otherwise be lost.
Axis::Spacing spacing_for(const std::vector<double>& amounts);

/// Lays the values of an axis over a stretch of a picture.
class Scale {
 public:
  struct Tick {
    double place = 0;
    std::string text;
  };

  /// It has about `steps` round steps. Values that it cannot show are ignored.
  Scale(const Axis& axis, std::vector<double> values, Interval stretch, int steps);

  /// Whether the value is finite and, if the scale is logarithmic, above zero.
  [[nodiscard]] bool can_show(double value) const;

  /// Whether the value lies between the ends.
  [[nodiscard]] bool reaches(double value) const;

  /// A value beyond an end is put at that end.
  [[nodiscard]] double place(double value) const;

  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  // It is 0 at the low end and 1 at the high end.
  [[nodiscard]] double share_at(double value) const;

  std::vector<double> cover_evenly(Interval range, int steps);
  std::vector<double> cover_by_ratios(Interval range, int steps);

  bool log_;
  Interval stretch_;
  Interval ends_{0, 1};  // Their logarithms, on such a scale.
  std::vector<Tick> ticks_;
};

}  // namespace bench::render
