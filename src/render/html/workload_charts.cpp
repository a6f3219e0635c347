// Pictures of what two workloads record as metrics: the size of a spike record, and a trace.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "model/identity.hpp"
#include "render/html/curves.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

std::optional<double> numeric_metric(const Result& result, const std::string& name) {
  const auto found = result.metrics.find(name);
  if (found == result.metrics.end()) return std::nullopt;
  if (const auto* whole = std::get_if<std::int64_t>(&found->second)) return number_in(*whole);
  const auto* real = std::get_if<double>(&found->second);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

// The layout, and those of the record's sizes that the heading does not give.
std::vector<std::string> record_words(const CaseSpec& spec, const analysis::CaseLabels& labels) {
  std::vector<std::string> words{to_string(field_of(spec, "layout"))};
  for (const char* name : {"samples", "steps", "neurons"}) {
    if (std::ranges::count(labels.varying_params(), name, &analysis::Field::name) > 0)
      words.push_back(name + ("=" + to_string(field_of(spec, name))));
  }
  return words;
}

struct Trace {
  const std::vector<double>* values;
  const Result* first;
  std::size_t others = 0;  // That would be drawn in the same place.
};

bool look_alike(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (const double value : a) largest = std::max(largest, std::abs(value));
  return std::ranges::equal(a, b,
                            [&](double x, double y) { return std::abs(x - y) <= 1e-4 * largest; });
}

std::vector<Trace> distinct_traces(const analysis::ReportGroup& group) {
  std::vector<Trace> traces;
  for (const Result& result : group.results) {
    const auto found = result.metrics.find("trace");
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

// Many more steps than this blur into a band.
constexpr std::size_t kCloseUp = 100;

Series first_steps(const std::vector<double>& values, std::size_t steps) {
  Series line{"", steps > 1 ? Series::Style::line : Series::Style::markers};
  for (std::size_t i = 0; i < steps; ++i)
    line.points.push_back({static_cast<double>(i), values[i]});
  return line;
}

std::vector<Series> envelope(const std::vector<double>& values) {
  const std::size_t stretch = std::max(values.size() / kCloseUp, kCloseUp / 2);
  Series highest{fmt::format("highest of {} steps", stretch), Series::Style::line, 0};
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

}  // namespace

Markup storage_part(const analysis::ReportGroup& group) {
  Curves curves;
  std::set<std::pair<std::vector<std::string>, double>> drawn;  // A size is the same on any device.
  std::set<std::string> break_evens;
  for (const Result& result : group.results) {
    const std::optional<double> bytes = numeric_metric(result, "storage_bytes");
    const std::optional<double> density = number_in(field_of(result.spec, "density"));
    const std::vector<std::string> words = record_words(result.spec, group.labels);
    if (!bytes || !density || !drawn.emplace(words, *density).second) continue;
    curves.add(words, {*density, *bytes, std::nullopt,
                       fmt::format("{:g}%: {}", 100 * *density, format_scaled(*bytes, "B"))});
    if (const std::optional<double> even = numeric_metric(result, "break_even_density")) {
      break_evens.insert(fmt::format("{} breaks even with dense at a density of {:.1f}%.",
                                     join(words, " "), 100 * *even));
    }
  }
  const std::vector<Chart> charts =
      curves.charts({"Size against density", {"density", "%"}, {"size", "B"}});
  if (charts.empty()) return {};
  return figures(charts) + notes({break_evens.begin(), break_evens.end()});
}

Markup trace_part(const analysis::ReportGroup& group) {
  std::vector<Chart> charts;
  for (const Trace& trace : distinct_traces(group)) {
    const std::vector<double>& values = *trace.values;
    const std::string name =
        group.labels.differences(trace.first->spec) +
        (trace.others > 0 ? fmt::format(", and {} more alike", trace.others) : "");
    const auto add = [&](const char* which, std::size_t steps, std::vector<Series> series) {
      charts.push_back({fmt::format("{} {}: {}", which, format_count(steps, "step"), name),
                        {"step"},
                        {"state"},
                        std::move(series)});
    };
    const bool blurs = values.size() > 5 * kCloseUp;
    if (blurs) add("First", kCloseUp, {first_steps(values, kCloseUp)});
    add("All", values.size(),
        blurs ? envelope(values) : std::vector{first_steps(values, values.size())});
  }
  return figures(charts);
}

}  // namespace bench::render::html
