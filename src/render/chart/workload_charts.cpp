#include "render/chart/workload_charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "model/identity.hpp"
#include "render/chart/curves.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

std::optional<double> numeric_metric(const Result& result, const std::string& name) {
  const auto found = result.metrics.find(name);
  if (found == result.metrics.end()) return std::nullopt;
  if (const auto* whole = std::get_if<std::int64_t>(&found->second)) return number_in(*whole);
  const auto* real = std::get_if<double>(&found->second);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

// The name of a case's curve. A choice speaks for itself. A number is named, unless all the cases
// share it, and so the heading gives it.
std::vector<std::string> curve_words(const CaseSpec& spec, const std::vector<std::string>& names,
                                     const analysis::CaseLabels& labels) {
  std::vector<std::string> words;
  for (const std::string& name : names) {
    const Value value = field_of(spec, name);
    const bool varies =
        std::ranges::count(labels.varying_params(), name, &analysis::Field::name) +
            std::ranges::count(labels.varying_settings(), name, &analysis::Field::name) >
        0;
    const bool is_choice = std::holds_alternative<std::string>(value);
    words.push_back(is_choice ? to_string(value) : varies ? name + "=" + to_string(value) : "");
  }
  return words;
}

std::string with_unit(double value, const std::string& unit) {
  if (unit == "%") return fmt::format("{:g}%", 100 * value);
  return !unit.empty() && value >= 1 ? format_scaled(value, unit)
                                     : trim(fmt::format("{:g} {}", value, unit));
}

std::string landmark_sentence(std::vector<std::string> words, const ChartSpec& spec, double at) {
  std::erase(words, "");
  words.push_back(spec.landmark->phrase);
  words.push_back(spec.x.unit == "%" ? fmt::format("{:.1f}%", 100 * at)
                                     : with_unit(at, spec.x.unit));
  return join(words, " ") + ".";
}

std::string capitalised(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  return text;
}

WorkloadCharts chart_along_parameter(const analysis::ReportGroup& group, const ChartSpec& spec) {
  Curves curves;
  std::set<std::pair<std::vector<std::string>, double>> drawn;
  std::set<std::string> landmarks;
  for (const Result& result : group.results) {
    const std::optional<double> y = numeric_metric(result, spec.y.source);
    const std::optional<double> x =
        y ? number_in(field_of(result.spec, spec.x.source)) : std::nullopt;
    if (!x) continue;
    const std::vector<std::string> words = curve_words(result.spec, spec.curves, group.labels);
    if (!drawn.emplace(words, *x).second) continue;
    curves.add(words, {*x, *y, std::nullopt,
                       with_unit(*x, spec.x.unit) + ": " + with_unit(*y, spec.y.unit)});
    if (const auto at =
            spec.landmark ? numeric_metric(result, spec.landmark->metric) : std::nullopt)
      landmarks.insert(landmark_sentence(words, spec, *at));
  }
  const std::vector<Chart> charts =
      curves.charts({capitalised(spec.y.label) + " against " + spec.x.label,
                     {spec.x.label, spec.x.unit},
                     {spec.y.label, spec.y.unit}});
  if (charts.empty()) return {};
  return {charts, {landmarks.begin(), landmarks.end()}};
}

// A metric that is a list.
struct Trace {
  const std::vector<double>* values;
  const Result* first;
  std::size_t others = 0;  // How many further results have a list that looks the same.
};

bool look_alike(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (const double value : a) largest = std::max(largest, std::abs(value));
  return std::ranges::equal(a, b,
                            [&](double x, double y) { return std::abs(x - y) <= 1e-4 * largest; });
}

std::vector<Trace> distinct_traces(const analysis::ReportGroup& group, const std::string& metric) {
  std::vector<Trace> traces;
  for (const Result& result : group.results) {
    const auto found = result.metrics.find(metric);
    if (found == result.metrics.end() || !result.timings) continue;
    const auto* values = std::get_if<std::vector<double>>(&found->second);
    if (values == nullptr || values->empty()) continue;
    if (!traces.empty() && look_alike(*traces.back().values, *values)) {
      ++traces.back().others;
    } else {
      traces.push_back({values, &result});
    }
  }
  return traces;
}

// A line of many more points than this blurs into a band, so it gets a close-up and an envelope.
constexpr std::size_t kCloseUp = 100;

Series first_steps(const std::vector<double>& values, std::size_t steps) {
  Series line{"", steps > 1 ? Series::Style::line : Series::Style::markers};
  for (std::size_t i = 0; i < steps; ++i)
    line.points.push_back({static_cast<double>(i), values[i]});
  return line;
}

std::vector<Series> envelope(const std::vector<double>& values, const std::string& noun) {
  const std::size_t stretch = std::max(values.size() / kCloseUp, kCloseUp / 2);
  Series highest{"highest of " + format_count(stretch, noun), Series::Style::line, 0};
  Series lowest{"lowest", Series::Style::dashes, 1};
  for (std::size_t first = 0; first < values.size(); first += stretch) {
    const std::size_t start = std::min(first, values.size() - stretch);
    const auto [low, high] = std::ranges::minmax(std::span(values).subspan(start, stretch));
    const double middle = static_cast<double>(2 * start + stretch - 1) / 2;
    highest.points.push_back({middle, high});
    lowest.points.push_back({middle, low});
  }
  return {highest, lowest};
}

WorkloadCharts charts_of_list(const analysis::ReportGroup& group, const ChartSpec& spec) {
  std::vector<Chart> charts;
  for (const Trace& trace : distinct_traces(group, spec.y.source)) {
    const std::vector<double>& values = *trace.values;
    const std::string name =
        group.labels.differences(trace.first->spec) +
        (trace.others > 0 ? fmt::format(", and {} more alike", trace.others) : "");
    const auto add = [&](const char* which, std::size_t steps, std::vector<Series> series) {
      charts.push_back({fmt::format("{} {}: {}", which, format_count(steps, spec.x.label), name),
                        {spec.x.label},
                        {spec.y.label, spec.y.unit},
                        std::move(series)});
    };
    const bool blurs = values.size() > 5 * kCloseUp;
    if (blurs) add("First", kCloseUp, {first_steps(values, kCloseUp)});
    add("All", values.size(),
        blurs ? envelope(values, spec.x.label) : std::vector{first_steps(values, values.size())});
  }
  return {charts};
}

}  // namespace

WorkloadCharts workload_charts(const analysis::ReportGroup& group, const ChartSpec& spec) {
  return spec.x.source.empty() ? charts_of_list(group, spec) : chart_along_parameter(group, spec);
}

}  // namespace bench::render
