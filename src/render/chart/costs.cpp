#include "render/chart/costs.hpp"

#include <algorithm>
#include <map>

#include "model/cost.hpp"
#include "model/identity.hpp"
#include "render/chart/curves.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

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

Measure time_measure(const analysis::ReportGroup& group) {
  const bool by_host = std::ranges::any_of(group.results, [&](const Result& result) {
    return result.spec.device.id != group.results.front().spec.device.id;
  });
  const auto point_of = [by_host](const Result& result) -> std::optional<Series::Point> {
    if (!result.timings) return std::nullopt;
    const Statistics& time = by_host ? result.timings->host_time_s : result.timings->time_s;
    return Series::Point{0, time.median, time.ci95, format_duration(time.median)};
  };
  return {"Time", {by_host ? "host time" : "time", "s"}, point_of};
}

Measure energy_measure() {
  const auto point_of = [](const Result& result) -> std::optional<Series::Point> {
    const std::optional<Statistics> energy = energy_statistics(result);
    if (!energy) return std::nullopt;
    return Series::Point{0, energy->median, energy->ci95, format_energy(energy->median)};
  };
  return {"Energy", cost_axis(Cost::energy), point_of};
}

std::vector<std::vector<Chart>> sweep_charts(const analysis::ReportGroup& group,
                                             const Measure& measure) {
  std::vector<std::vector<Chart>> by_axis;
  for (const analysis::Sweep& sweep : group.sweeps) {
    const std::vector<std::string> fields = other_fields(group, sweep);
    Curves curves;
    for (const Result& result : group.results) {
      const Value at = field_of(result.spec, sweep.members.front());
      const std::optional<double> x = number_in(at);
      std::optional<Series::Point> point = measure.point_of(result);
      if (result.status == Status::failed) point = {.failed = true};
      if (!x || !point) continue;
      point->x = *x;
      point->tooltip = sweep.name + "=" + to_string(at) + ": " + point->tooltip;
      std::vector<std::string> words;
      words.reserve(fields.size());
      for (const std::string& field : fields) words.push_back(word_for(group, result.spec, field));
      curves.add(words, std::move(*point));
    }
    std::vector<Chart> charts =
        curves.charts({measure.name + " against " + sweep.name, {sweep.name}, measure.axis});
    if (!charts.empty()) by_axis.push_back(std::move(charts));
  }
  return by_axis;
}

BarChart bars_of(const analysis::ReportGroup& group, const Measure& measure) {
  BarChart chart{measure.name + " of a run", measure.axis};
  std::map<std::string, std::size_t> device_colours;
  for (const Result& result : group.results) {
    if (result.status == Status::skipped) continue;
    const std::string label = group.labels.differences(result.spec);
    const std::size_t colour =
        device_colours.try_emplace(result.spec.device.id, device_colours.size()).first->second;
    if (const std::optional<Series::Point> point = measure.point_of(result)) {
      chart.bars.push_back({label, point->tooltip, point->y, point->y_interval, colour});
      chart.axis.covers.push_back(point->y);  // So each part of a long list has the same scale.
    } else {
      chart.bars.push_back({label, result.status == Status::failed ? "FAILED" : "unknown"});
    }
  }
  return chart;
}

}  // namespace bench::render
