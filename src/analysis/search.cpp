#include "analysis/search.hpp"

#include <algorithm>
#include <cmath>

namespace bench::analysis {
namespace {

constexpr double kResolution = 0.03;
constexpr std::size_t kMostSizes = 60;

// Each side is confirmed by a size within these multiples of the crossover.
constexpr std::array kSides{Interval{1.08, 1.25}, Interval{1.4, 2}, Interval{0.7, 0.9}};

double middle_of(double low, double high) {
  return low > 0 ? std::sqrt(low * high) : (low + high) / 2;
}

// A real is rounded to three digits, as a person would type it.
Value size_near(double position, const Value& like) {
  if (std::holds_alternative<std::int64_t>(like))
    return static_cast<std::int64_t>(std::llround(position));
  if (position == 0) return position;
  const double scale = std::pow(10, 2 - std::floor(std::log10(std::abs(position))));
  return std::round(position * scale) / scale;
}

}  // namespace

std::optional<Value> next_size(const ThresholdRow& row) {
  const std::vector<ThresholdPoint>& points = row.points;
  const ThresholdPoint* crossover = row.crossover();
  if (crossover == nullptr || points.size() >= kMostSizes) return std::nullopt;

  const auto has_any_in = [&](const Interval& range) {
    return std::any_of(points.begin(), points.end(), [&](const ThresholdPoint& point) {
      return range.overlaps({point.position(), point.position()});
    });
  };
  const auto new_size_in = [&](const Interval& range) -> std::optional<Value> {
    const ThresholdPoint next{size_near(middle_of(range.low, range.high), crossover->at)};
    const double position = next.position();
    const bool inside = position > points.front().position() && position < points.back().position();
    return inside && !has_any_in({position, position}) ? std::optional(next.at) : std::nullopt;
  };

  const double at = crossover->position();
  if (crossover != &points.front()) {
    const double below = (crossover - 1)->position();
    std::optional<Value> middle = new_size_in({below, at});
    if (middle && at - below > kResolution * std::abs(at)) return middle;
  }
  for (const Interval& side : kSides) {
    const Interval range{at * side.low, at * side.high};
    std::optional<Value> size = has_any_in(range) ? std::nullopt : new_size_in(range);
    if (size) return size;
  }
  return std::nullopt;
}

}  // namespace bench::analysis
