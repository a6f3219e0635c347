#include "render/chart/heat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "render/chart/marks.hpp"

namespace bench::render {
namespace {

Series fitted_series(const HeatFit& fit, const HeatCurve& curve, std::string label,
                     Series::Style style, std::size_t palette_index) {
  constexpr int kSteps = 120;
  Series series{std::move(label), style, palette_index, {}};
  for (int step = 0; step <= kSteps; ++step) {
    // Closer together at first, where it bends.
    const double time_s = (fit.window_s.high - fit.window_s.low) * std::pow(1.0 * step / kSteps, 3);
    series.points.push_back({fit.window_s.low + time_s, curve.at(time_s)});
  }
  return series;
}

// Dots differ only in colour, so a few of a repeat's samples also get its shape. Each repeat is
// marked at other times, since repeats often lie on top of one another.
Series marks_on(const Series& samples, std::string label) {
  constexpr std::size_t kMarks = 5;
  Series marks{std::move(label), Series::Style::markers, samples.palette_index, {}};
  for (std::size_t mark = 0; mark < kMarks && !samples.points.empty(); ++mark) {
    const std::size_t slot = mark * kPaletteSize + samples.palette_index % kPaletteSize;
    marks.points.push_back(samples.points[slot * samples.points.size() / (kMarks * kPaletteSize)]);
  }
  return marks;
}

void add_run(const HeatRun& run, bool alone, Chart& chart) {
  const auto palette_index = static_cast<std::size_t>(run.repeat - 1);
  Series samples{alone ? "samples" : "", Series::Style::dots, palette_index, {}};
  for (const HeatSample& sample : run.samples)
    samples.points.push_back({sample.time_s, sample.temperature_c});
  if (!alone) chart.series.push_back(marks_on(samples, fmt::format("repeat {}", run.repeat)));
  chart.series.push_back(std::move(samples));
  for (const HeatFit* fit : {&run.fit, run.cooling ? &*run.cooling : nullptr}) {
    if (fit == nullptr || !fit->curve) continue;
    if (!alone) {
      chart.series.push_back(
          fitted_series(*fit, fit->best(), "", Series::Style::line, palette_index));
      continue;
    }
    chart.series.push_back(fitted_series(*fit, *fit->curve, "fit", Series::Style::line, 1));
    if (fit->two_constants)
      chart.series.push_back(
          fitted_series(*fit, *fit->two_constants, "fit with two τ", Series::Style::dashes, 2));
  }
}

}  // namespace

std::vector<Chart> heat_charts(const std::vector<HeatRun>& runs, const std::string& load) {
  std::vector<Chart> charts;
  std::vector<std::string> subjects;
  for (const HeatRun& run : runs) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(subjects, run.subject()) - subjects.begin());
    if (place == subjects.size()) {
      subjects.push_back(run.subject());
      charts.push_back({(run.subject().empty() ? "" : run.subject() + ": ") + load,
                        {"time (s)"},
                        {"temperature (°C)"},
                        {},
                        {{fmt::format("limit, {:g} °C", run.fit.limit_c), run.fit.limit_c}}});
    }
    add_run(run, std::ranges::count(runs, run.subject(), &HeatRun::subject) == 1, charts[place]);
  }
  return charts;
}

}  // namespace bench::render
