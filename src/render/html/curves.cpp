#include "render/html/curves.hpp"

#include <algorithm>
#include <set>

#include "model/identity.hpp"
#include "render/chart/marks.hpp"
#include "render/html/parts.hpp"
#include "text/strings.hpp"

namespace bench::render::html {
namespace {

std::string phrase(const std::vector<std::string>& words, const std::vector<bool>& chosen,
                   bool wanted) {
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (chosen[i] == wanted && !words[i].empty()) kept.push_back(words[i]);
  }
  return join(kept, " ");
}

// Logarithmic for values that grow by factors, and so crowd at the low end.
Axis::Spacing spacing_of_sweep(const std::set<double>& values) {
  const double least = *values.begin();
  const double most = *values.rbegin();
  const double middle = *std::next(values.begin(), (std::ssize(values) - 1) / 2);
  const bool crowded = middle < least + 0.3 * (most - least);
  return least > 0 && most >= 8 * least && crowded ? Axis::Spacing::log : Axis::Spacing::linear;
}

void share_heights(std::vector<Chart>& charts) {
  std::vector<double> heights;
  for (const Chart& chart : charts)
    std::ranges::copy(heights_in(chart), std::back_inserter(heights));
  const auto [lowest, highest] = std::ranges::minmax(heights);
  for (Chart& chart : charts) chart.y.covers = {lowest, highest};
}

// The fields that tell curves apart, in the order in which they deserve a place in the legend: the
// device and the settings, then parameters with named values, then numbers.
std::vector<std::string> other_fields(const analysis::ReportGroup& group,
                                      const analysis::Sweep& sweep) {
  std::vector<analysis::Field> columns = group.labels.varying_params();
  std::ranges::stable_sort(columns, {}, &analysis::Field::is_numeric);
  const std::vector<analysis::Field>& settings = group.labels.varying_settings();
  columns.insert(columns.begin(), settings.begin(), settings.end());
  std::vector<std::string> names;
  for (const analysis::Field& column : columns) {
    if (std::ranges::count(sweep.members, column.name) == 0) names.push_back(column.name);
  }
  return names;
}

// Parameters that move as one are named once.
std::string word_for(const analysis::ReportGroup& group, const CaseSpec& spec,
                     const std::string& name) {
  std::string value = to_string(field_of(spec, name));
  if (value.empty() || name == "device" || name == "impl") return value;
  for (const analysis::Sweep& sweep : group.sweeps) {
    if (std::ranges::count(sweep.members, name) == 0) continue;
    return name == sweep.members.front() ? sweep.name + "=" + value : "";
  }
  return name + "=" + value;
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
      ys.push_back(point.y);
    }
  }
  constexpr std::size_t kMostOwnTicks = 8;
  if (xs.size() <= kMostOwnTicks) blank.x.ticks = {xs.begin(), xs.end()};
  blank.x.spacing = spacing_of_sweep(xs);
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
        {label, Series::Style::marked_line,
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

Markup sweep_figures(const analysis::ReportGroup& group, const std::string& name, const Axis& y,
                     const std::function<std::optional<Series::Point>(const Result&)>& figure_of) {
  std::vector<Chart> few;
  Markup many;
  for (const analysis::Sweep& sweep : group.sweeps) {
    const std::vector<std::string> fields = other_fields(group, sweep);
    Curves curves;
    for (const Result& result : group.results) {
      const Value at = field_of(result.spec, sweep.members.front());
      const std::optional<double> x = number_in(at);
      std::optional<Series::Point> point = figure_of(result);
      if (!x || !point) continue;
      point->x = *x;
      point->tooltip = sweep.name + "=" + to_string(at) + ": " + point->tooltip;
      std::vector<std::string> words;
      words.reserve(fields.size());
      for (const std::string& field : fields) words.push_back(word_for(group, result.spec, field));
      curves.add(words, std::move(*point));
    }
    const std::vector<Chart> charts =
        curves.charts({name + " against " + sweep.name, {sweep.name}, y});
    // An axis with many charts has its own fold, which then hides no other axis.
    if (charts.size() > 2) {
      many += figures(charts, 2);
    } else {
      few.insert(few.end(), charts.begin(), charts.end());
    }
  }
  return figures(few) + many;
}

}  // namespace bench::render::html
