#include "render/chart/curves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "render/chart/marks.hpp"
#include "text/strings.hpp"

namespace bench::render {
namespace {

std::string phrase(const std::vector<std::string>& words, const std::vector<bool>& chosen,
                   bool wanted) {
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (chosen[i] == wanted && !words[i].empty()) kept.push_back(words[i]);
  }
  return join(kept, " ");
}

// Whether each of three or more values is the same multiple of the one before it.
bool is_geometric(const std::vector<double>& values) {
  if (values.size() < 3) return false;
  const double ratio = values[1] / values[0];
  return std::ranges::adjacent_find(values, [&](double value, double next) {
           return std::abs(next / value - ratio) > 1e-9 * ratio;
         }) == values.end();
}

// Logarithmic for values that grow by factors, and so crowd at the low end. They are in order.
Axis::Spacing spacing_of_sweep(const std::vector<double>& values) {
  const double least = values.front();
  const double most = values.back();
  const bool crowded = values[(values.size() - 1) / 2] < least + 0.3 * (most - least);
  return least > 0 && (is_geometric(values) || (most >= 8 * least && crowded))
             ? Axis::Spacing::log
             : Axis::Spacing::linear;
}

std::string with_failures(const std::string& label, const std::vector<Series::Point>& points) {
  const auto failures = std::ranges::count_if(points, &Series::Point::failed);
  if (failures == 0) return label;
  return trim(fmt::format("{} FAILED at {} of {}", label, failures, points.size()));
}

void share_heights(std::vector<Chart>& charts) {
  std::vector<double> heights;
  for (const Chart& chart : charts)
    std::ranges::copy(heights_in(chart), std::back_inserter(heights));
  const auto [lowest, highest] = std::ranges::minmax(heights);
  for (Chart& chart : charts) chart.y.covers = {lowest, highest};
}

}  // namespace

void Curves::add(const std::vector<std::string>& words, Series::Point point) {
  const auto [place, is_new] = places_.try_emplace(words, curves_.size());
  if (is_new) curves_.push_back({words, {}});
  curves_[place->second].points.push_back(std::move(point));
}

std::vector<bool> Curves::legend_words(const std::vector<Curve>& curves) {
  std::vector<bool> chosen(curves.front().words.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] = true;
    std::set<std::string> values;
    std::set<std::string> labels;
    for (const Curve& curve : curves) {
      values.insert(curve.words[i]);
      labels.insert(phrase(curve.words, chosen, true));
    }
    chosen[i] = values.size() > 1 && labels.size() <= kPaletteSize;
  }
  return chosen;
}

std::vector<Chart> Curves::charts(Chart blank) const {
  std::vector<Curve> curves = curves_;
  for (Curve& curve : curves) std::ranges::stable_sort(curve.points, {}, &Series::Point::x);
  std::erase_if(curves,
                [](const Curve& curve) { return curve.points.front().x == curve.points.back().x; });
  if (curves.empty()) return {};

  std::set<double> xs;
  std::vector<double> ys;
  for (const Curve& curve : curves) {
    for (const Series::Point& point : curve.points) {
      xs.insert(point.x);
      if (!point.failed) ys.push_back(point.y);
    }
  }
  if (ys.empty()) return {};
  constexpr std::size_t kMostOwnTicks = 8;
  if (xs.size() <= kMostOwnTicks) blank.x.ticks = {xs.begin(), xs.end()};
  blank.x.spacing = spacing_of_sweep({xs.begin(), xs.end()});
  blank.y.spacing = spacing_for(ys);
  blank.x.covers = {*xs.begin(), *xs.rbegin()};

  const std::vector<bool> in_legend = legend_words(curves);
  std::map<std::string, std::size_t> palette_indices;
  std::map<std::string, std::size_t> places;
  std::vector<Chart> charts;
  for (Curve& curve : curves) {
    const std::string label = phrase(curve.words, in_legend, true);
    const std::string rest = phrase(curve.words, in_legend, false);
    const auto [place, is_new] = places.try_emplace(rest, charts.size());
    if (is_new) charts.emplace_back(blank).title += rest.empty() ? "" : ": " + rest;
    charts[place->second].series.push_back(
        {with_failures(label, curve.points), Series::Style::marked_line,
         palette_indices.try_emplace(label, palette_indices.size()).first->second,
         std::move(curve.points)});
  }
  share_heights(charts);
  return charts;
}

std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&value);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

}  // namespace bench::render
