#include "render/chart/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "text/unicode.hpp"

namespace bench::render {
namespace {

// Within these, differences and ratios stay finite.
constexpr double kLargestShown = 1e150;
constexpr double kSmallestShown = 1e-150;

// Of its length, at each end of a scale that does not end on a tick.
constexpr double kMargin = 0.04;

std::string tick_text(double value, const std::string& unit) {
  if (unit == "%") return fmt::format("{:g}%", 100 * value);
  if (unit.empty() || unit == "x" || value == 0)
    return fmt::format("{:.7g}{}", value, unit == "x" ? unit : "");
  constexpr std::array kPrefixes{"n", "µ", "m", "", "k", "M", "G", "T", "P"};
  const double thousands =
      std::clamp(std::floor(std::log10(std::abs(value)) / 3 + 1e-9), -3.0, unit == "s" ? 0.0 : 5.0);
  return fmt::format("{:g} {}{}", value / std::pow(1e3, thousands),
                     kPrefixes.at(static_cast<std::size_t>(thousands + 3)), unit);
}

bool is_power_of_two(double value) {
  return value >= 1 && value == std::exp2(std::round(std::log2(value)));
}

}  // namespace

std::string Axis::title() const {
  constexpr std::size_t kLongest = 28;
  return shorten(label, kLongest) + (spacing == Spacing::log ? " (log scale)" : "");
}

Axis cost_axis(Cost cost) {
  return {cost_noun(cost), cost == Cost::memory ? "B" : cost == Cost::energy ? "J" : "s"};
}

Axis::Spacing spacing_for(const std::vector<double>& amounts) {
  constexpr double kWidestLinear = 20;
  if (amounts.empty()) return Axis::Spacing::from_zero;
  const auto [least, most] = std::ranges::minmax(amounts);
  return least > 0 && most > kWidestLinear * least ? Axis::Spacing::log : Axis::Spacing::from_zero;
}

Scale::Scale(const Axis& axis, std::vector<double> values, Interval stretch, int steps)
    : log_(axis.spacing == Axis::Spacing::log), stretch_(stretch) {
  values.insert(values.end(), axis.covers.begin(), axis.covers.end());
  if (axis.spacing == Axis::Spacing::from_zero) values.push_back(0);
  std::erase_if(values, [&](double value) { return !can_show(value); });
  if (values.empty()) values = {1};
  const auto [low, high] = std::ranges::minmax(values);
  std::vector<double> ticks =
      log_ ? cover_by_ratios({low, high}, steps) : cover_evenly({low, high}, steps);
  if (!axis.ticks.empty() && low < high) {
    ticks = axis.ticks;
    if (!log_) ends_ = {low - kMargin * (high - low), high + kMargin * (high - low)};
  }
  for (const double tick : ticks) {
    if (can_show(tick)) ticks_.push_back({place(tick), tick_text(tick, axis.unit)});
  }
}

bool Scale::can_show(double value) const {
  return std::abs(value) < kLargestShown && (!log_ || value > kSmallestShown);
}

double Scale::share_at(double value) const {
  const double along = log_ ? std::log10(std::max(value, kSmallestShown)) : value;
  return (along - ends_.low) / (ends_.high - ends_.low);
}

bool Scale::reaches(double value) const {
  const double share = share_at(value);
  return share >= 0 && share <= 1;
}

double Scale::place(double value) const {
  return std::lerp(stretch_.low, stretch_.high, std::clamp(share_at(value), 0.0, 1.0));
}

std::vector<double> Scale::cover_evenly(Interval range, int steps) {
  const double width = range.high - range.low;
  const bool flat = width <= 1e-9 * std::abs(range.low) + kSmallestShown;
  const double rough = (flat ? 1 + std::abs(range.low) / 1e3 : width) / steps;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power       ? 1
                               : rough <= 2 * power ? 2
                               : rough <= 5 * power ? 5
                                                    : 10);
  const double first = std::floor(range.low / step + 1e-3);
  const int count = std::max(1, static_cast<int>(std::ceil(range.high / step - first - 0.02)));
  ends_ = {first * step, std::max((first + count) * step, range.high)};
  std::vector<double> ticks;
  for (int i = 0; i <= count; ++i) ticks.push_back((first + i) * step + 0.0);
  return ticks;
}

// Ticks are powers of two for a sweep of those, and else of ten, with 2 and 5 between if few.
std::vector<double> Scale::cover_by_ratios(Interval range, int steps) {
  const double decades = std::log10(range.high / range.low);
  const double margin = std::max(kMargin * decades, (1 - decades) / 2);
  ends_ = {std::log10(range.low) - margin, std::log10(range.high) + margin};
  const bool binary = decades > 0.5 && is_power_of_two(range.low) && is_power_of_two(range.high);
  const double base = binary ? 2 : 10;
  const double lowest = ends_.low / std::log10(base);
  const double highest = ends_.high / std::log10(base);
  const int stride = static_cast<int>(std::ceil((highest - lowest) / (steps + 1)));
  const bool between = !binary && 3 * (highest - lowest) <= steps + 2;
  std::vector<double> ticks;
  for (auto power = static_cast<int>(std::floor(lowest)); power <= highest; ++power) {
    for (const double factor : {1.0, 2.0, 5.0}) {
      const double tick = factor * std::pow(base, power);
      const bool inside = ends_.overlaps({std::log10(tick), std::log10(tick)});
      if (inside && (between || (factor == 1 && power % stride == 0))) ticks.push_back(tick);
    }
  }
  return ticks;
}

}  // namespace bench::render
