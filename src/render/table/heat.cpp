#include "render/table/heat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "render/table/pages.hpp"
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

std::string log_columns_account(const LogColumns& columns) {
  const auto describe = [](const LogColumn& column) {
    return fmt::format("column {}{} ({})", column.number,
                       column.name.empty() ? "" : " '" + column.name + "'", column.unit);
  };
  return fmt::format("The time is from {}, and the temperature from {}.", describe(columns.time),
                     describe(columns.temperature));
}

std::vector<std::string> heat_remarks(const HeatRun& run) {
  const double limit_c = run.fit.limit_c;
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

Grid heat_fits(const HeatRun& run) {
  const double limit_c = run.fit.limit_c;
  Grid grid{{label_column("fit"),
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

Page page_of(const HeatList& list) {
  Page page;
  const std::vector<HeatRun>& runs = *list.file.heat;
  std::vector<std::string> opening{list.load};
  if (!runs.empty() && runs.front().log_columns)
    opening.push_back(log_columns_account(*runs.front().log_columns));
  page.add_text(opening);
  for (const HeatRun& run : runs) {
    page.add_text({heat_run_name(run, runs, "trace") + ": " + heat_account(run)});
    page.add_table(heat_fits(run));
    page.add_text(heat_remarks(run));
  }
  return page;
}

}  // namespace bench::render
