#include "render/table/heat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "render/chart/marks.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

std::string with_error(const Estimate& estimate) {
  const int decimals = std::clamp(
      2 - static_cast<int>(std::floor(std::log10(std::abs(estimate.value) + 1e-9))), 0, 4);
  return fmt::format("{:.{}f} ±{:.{}f}", estimate.value, decimals, estimate.std, decimals);
}

std::string time_to_limit(const HeatCurve& curve, double limit_c) {
  const std::optional<double> time_s = curve.time_to_s(limit_c);
  return !time_s ? "never" : *time_s == 0 ? "from the start" : format_duration(*time_s);
}

void add_fit(const std::string& name, const HeatFit& fit, std::optional<double> limit_c,
             Grid& grid) {
  for (const std::optional<HeatCurve>& curve : {fit.curve, fit.two_constants}) {
    if (!curve) continue;
    const HeatCurve::Term& first = curve->terms.front();
    grid.rows.push_back({curve->terms.size() == 1 ? name : name + ", two τ",
                         with_error(curve->q0_c), with_error(first.qi_c), with_error(first.tau_s),
                         with_error(curve->plateau_c), format_number(curve->rmse_c),
                         limit_c ? time_to_limit(*curve, *limit_c) : ""});
    const HeatCurve::Term& second = curve->terms.back();
    if (curve->terms.size() > 1)
      grid.rows.push_back({"", "", with_error(second.qi_c), with_error(second.tau_s), "", "", ""});
  }
}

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

std::string heat_account(const HeatRun& run) {
  constexpr std::array kEndings{"",
                                ", until the command ended",
                                ", until --abort-at stopped it",
                                ", until the sensor stopped answering",
                                ", until it failed",
                                ", until it was interrupted"};
  std::string text = format_count(run.samples.size(), "sample");
  if (!run.sensor.empty()) text += " of " + run.sensor;
  if (!run.samples.empty()) {
    const auto [coolest, hottest] =
        std::ranges::minmax(run.samples, {}, &HeatSample::temperature_c);
    text += fmt::format(" over {}, from {:.1f} to {:.1f} °C",
                        format_duration(run.samples.back().time_s - run.samples.front().time_s),
                        coolest.temperature_c, hottest.temperature_c);
  }
  if (run.load_s) {
    text += fmt::format("; loaded for {}{}", format_duration(*run.load_s),
                        kEndings.at(static_cast<std::size_t>(*run.ended_by)));
  }
  return text + ".";
}

std::vector<std::string> heat_remarks(const HeatRun& run, double limit_c) {
  std::vector<std::string> remarks;
  if (!run.fit.curve) remarks.push_back("No identifiable fit: " + run.fit.reason + ".");
  if (run.cooling && !run.cooling->curve)
    remarks.push_back("No fit of the cooling: " + run.cooling->reason + ".");
  const auto hot = std::ranges::find_if(run.samples, [&](const HeatSample& sample) {
    return sample.temperature_c >= limit_c &&
           run.fit.window_s.overlaps({sample.time_s, sample.time_s});
  });
  if (hot != run.samples.end()) {
    remarks.push_back(fmt::format("The first sample at or over {:g} °C came after {}.", limit_c,
                                  format_duration(hot->time_s - run.fit.window_s.low)));
  }
  if (const auto& rates = run.throughput) {
    remarks.push_back(fmt::format(
        "Throughput went from {} to {} runs a second ({}).", format_number(rates->first_runs_per_s),
        format_number(rates->last_runs_per_s), format_change(rates->ratio())));
  }
  if (const auto throttled =
          std::ranges::count(run.samples, std::optional(true), &HeatSample::throttled))
    remarks.push_back("It was throttled in " + format_count(throttled, "sample") + ".");
  return remarks;
}

Grid heat_fits(const HeatRun& run, double limit_c) {
  Grid grid{{{"fit"},
             {"q0 °C", true},
             {"qi °C", true},
             {"τ s", true},
             {"plateau °C", true},
             {"RMSE °C", true},
             {fmt::format("{:g} °C after", limit_c), true}},
            {}};
  const bool falls = run.fit.curve && run.fit.curve->terms[0].qi_c.value < 0;
  add_fit(falls ? "falling" : "heating", run.fit, limit_c, grid);
  if (run.cooling) add_fit("cooling", *run.cooling, std::nullopt, grid);
  return grid;
}

std::string heat_run_name(const HeatRun& run, const std::vector<HeatRun>& runs,
                          const std::string& fallback) {
  const bool repeated = std::ranges::count(runs, run.subject(), &HeatRun::subject) > 1;
  return (run.subject().empty() ? fallback : run.subject()) +
         (repeated ? fmt::format(", repeat {}", run.repeat) : "");
}

std::string heat_table(const std::vector<HeatRun>& runs, const std::string& load, double limit_c,
                       bool markdown) {
  std::string text = paragraph(load, markdown);
  const std::string gap = markdown ? "" : "\n";
  for (const HeatRun& run : runs) {
    text += gap + paragraph(heat_run_name(run, runs, "trace") + ": " + heat_account(run), markdown);
    const Grid grid = heat_fits(run, limit_c);
    if (!grid.rows.empty())
      text +=
          gap + render(grid, markdown ? Format::markdown : Format::table) + (markdown ? "\n" : "");
    const std::vector<std::string> remarks = heat_remarks(run, limit_c);
    if (!remarks.empty()) text += gap;
    for (const std::string& remark : remarks) text += paragraph(remark, markdown);
  }
  return text;
}

std::string heat_csv(const std::vector<HeatRun>& runs) {
  std::vector<Params::Entries> records;
  for (const HeatRun& run : runs) {
    for (const HeatSample& sample : run.samples) {
      records.push_back({{"time_s", sample.time_s},
                         {"temperature_c", sample.temperature_c},
                         {"phase", sample.phase ? name_of(*sample.phase) : ""},
                         {"device", run.device},
                         {"repeat", run.repeat},
                         {"power_w", or_empty(sample.power_w)},
                         {"sm_clock_hz", or_empty(sample.sm_clock_hz)},
                         {"throttled", or_empty(sample.throttled)},
                         {"case", run.case_name}});
    }
  }
  return records_csv(records);
}

std::vector<Chart> heat_charts(const std::vector<HeatRun>& runs, const std::string& load,
                               double limit_c) {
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
                        {{fmt::format("limit, {:g} °C", limit_c), limit_c}}});
    }
    add_run(run, std::ranges::count(runs, run.subject(), &HeatRun::subject) == 1, charts[place]);
  }
  return charts;
}

std::string heat_svg(const std::vector<HeatRun>& runs, const std::string& load, double limit_c) {
  return svg_charts(heat_charts(runs, load, limit_c));
}

}  // namespace bench::render
