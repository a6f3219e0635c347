// The tables of results: a set for each workload.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/speedup.hpp"
#include "analysis/summaries.hpp"
#include "model/hosts.hpp"
#include "model/identity.hpp"
#include "render/table/case_columns.hpp"
#include "render/table/energy.hpp"
#include "render/table/pages.hpp"
#include "render/table/profile.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

using analysis::CaseLabels;

// Below this arithmetic intensity, throughput is shown in bytes a second and not in FLOP/s.
constexpr double kFlopsPerByte = 2;

std::string spread(const Statistics& stats) {
  const auto share = stats.spread();
  return share ? "±" + format_percent(*share) : "-";
}

std::string throughput(const Result& result) {
  const bool arithmetic = result.work.flops >= kFlopsPerByte * result.work.bytes;
  const auto rate = result.rate(arithmetic ? result.work.flops : result.work.bytes);
  return rate.value_or(0) > 0 ? format_scaled(*rate, arithmetic ? "FLOP/s" : "B/s") : "-";
}

std::string check(const Result& result) {
  if (result.status != Status::ok) return result.status == Status::failed ? "FAILED" : "skipped";
  const Check* deciding = result.deciding_check();
  return deciding == nullptr ? "unchecked" : "ok " + format_error(deciding->error.value_or(0));
}

std::string warning_codes(const Result& result) {
  std::vector<std::string> codes;
  for (const Warning& warning : result.warnings) codes.push_back(warning.code);
  return join(codes, ",");
}

Tone tone_of(const Result& result) {
  if (result.status != Status::ok) return result.status == Status::failed ? Tone::bad : Tone::plain;
  return result.checks.empty() ? Tone::doubtful : Tone::good;
}

// A table of figures, with each row beside the case that it belongs to.
class CaseTable {
 public:
  CaseTable(const std::vector<Result>& results, const CaseLabels& labels,
            const std::vector<Column>& figures)
      : columns_(results, labels), grid_{columns_.columns(), {}} {
    grid_.columns.insert(grid_.columns.end(), figures.begin(), figures.end());
  }

  void add(const Result& result, const Row& figures) {
    Row& row = grid_.rows.emplace_back(columns_.cells(result));
    row.insert(row.end(), figures.begin(), figures.end());
  }

  /// Sets the tone of one of the figures in the row just added. Call it for every row, or none.
  void set_tone(const char* title, Tone tone) {
    std::ranges::find(grid_.columns.rbegin(), grid_.columns.rend(), title, &Column::title)
        ->tones.push_back(tone);
  }

  Grid finish() {
    grid_.drop_empty_columns();
    return std::move(grid_);
  }

 private:
  CaseColumns columns_;
  Grid grid_;
};

std::vector<std::string> heading(const std::vector<Result>& results, const CaseLabels& labels) {
  std::map<std::pair<std::string, std::string>, std::set<std::string, NaturalOrder>> devices;
  for (const Result& result : results)
    devices[{result.spec.device.id, result.spec.device.name}].insert(origin_host(result));
  const bool names_hosts = has_several_origins(results);
  std::vector<std::string> lines{labels.title()};
  for (const auto& [device, hosts] : devices) {
    lines.push_back(fmt::format("{}: {}", device.first, device.second));
    if (names_hosts) lines.back() += ", on " + name_some({hosts.begin(), hosts.end()});
  }
  return lines;
}

Grid stage_table(const std::vector<Result>& results, const CaseLabels& labels) {
  CaseTable table(results, labels,
                  {label_column("stage"),
                   {"median", true},
                   {"mean", true},
                   {"std", true},
                   {"min", true},
                   {"max", true},
                   {"p99", true}});
  for (const Result& result : results) {
    if (!result.timings || result.timings->stages.empty()) continue;
    const auto add = [&](const std::string& name, const Statistics& stats) {
      table.add(result, {name, format_duration(stats.median), format_duration(stats.mean),
                         stats.std ? format_duration(*stats.std) : "", format_duration(stats.min),
                         format_duration(stats.max), stats.p99 ? format_duration(*stats.p99) : ""});
    };
    for (const auto& [name, stats] : result.timings->stages) add(name, stats);
    add("total", result.timings->time_s);
  }
  return table.finish();
}

Grid deadline_table(const std::vector<Result>& results, const CaseLabels& labels) {
  CaseTable table(results, labels,
                  {{"deadline", true},
                   {"runs", true},
                   {"late", true},
                   {"p99", true},
                   {"max", true},
                   {"verdict"}});
  for (const Result& result : results) {
    const std::optional<bool> met = result.meets_deadline();
    if (!met) continue;
    const Statistics& time_s = result.timings->time_s;
    table.add(result, {format_duration(result.deadline->limit_s), std::to_string(time_s.count),
                       format_percent(result.deadline->missed_share), format_duration(*time_s.p99),
                       format_duration(time_s.max), *met ? "met" : "MISSED"});
    table.set_tone("verdict", *met ? Tone::plain : Tone::bad);
  }
  return table.finish();
}

Grid energy_table(const std::vector<Result>& results, const CaseLabels& labels) {
  CaseTable table(results, labels,
                  {label_column("domain"),
                   {"energy a run", true},
                   {"above idle", true},
                   {"power", true},
                   {"idle", true}});
  for (const Result& result : results) {
    if (!result.energy) continue;
    for (const auto& [name, used] : energy_rows(*result.energy)) {
      const std::optional<double> above_j = used.above_idle_j();
      table.add(result,
                {name, format_energy(used.energy_j), above_j ? format_energy(*above_j) : "-",
                 format_scaled(used.mean_power_w, "W"),
                 above_j ? format_scaled(*used.idle_power_w, "W") : "-"});
    }
    if (!result.energy->total) table.add(result, {"total", "unknown", "-", "-", "-"});
  }
  return table.finish();
}

// The rate that the case would have at its limit.
std::string limit_text(const Result& result) {
  const Bound& bound = *result.bound;
  if (bound.floor_s <= 0) return "";
  if (bound.by == Limit::memory) return format_scaled(result.work.bytes / bound.floor_s, "B/s");
  if (bound.by == Limit::arithmetic)
    return format_scaled(result.work.flops / bound.floor_s, "FLOP/s");
  return "";
}

Grid bound_table(const std::vector<Result>& results, const CaseLabels& labels) {
  if (std::ranges::none_of(results, [](const Result& result) { return result.bound.has_value(); }))
    return {};
  CaseTable table(results, labels,
                  {{"bound by"}, {"limit", true}, {"at best", true}, {"share", true}, {"note"}});
  for (const Result& result : results) {
    if (const std::optional<Bound>& bound = result.bound) {
      table.add(result, {name_of(bound->by), limit_text(result), format_duration(bound->floor_s),
                         format_percent(bound->share),
                         bound->by == Limit::memory && bound->fits_cache ? "fits the cache" : ""});
    } else if (result.timings) {
      table.add(result, {"unknown", "", "-", "-", ""});
    }
  }
  return table.finish();
}

// Each reason for which cases failed or were impossible, once, with the first case that has it.
std::vector<std::string> reasons(const std::vector<Result>& results, const CaseLabels& labels) {
  std::map<std::string, std::pair<const Result*, int>> distinct;
  for (const Result& result : results) {
    if (result.status == Status::failed || result.skip_cause == SkipCause::impossible)
      ++distinct.try_emplace(result.reason, &result, 0).first->second.second;
  }
  const CaseColumns columns(results, labels);
  std::vector<std::string> texts;
  for (const auto& [reason, cases] : distinct) {
    const std::string others =
        cases.second > 1 ? fmt::format(" and {} more", cases.second - 1) : "";
    texts.push_back(fmt::format("{}{}{} {}: {}", labels.name(cases.first->spec),
                                columns.on_host(*cases.first), others, name_of(cases.first->status),
                                reason));
  }
  return texts;
}

Grid result_table(const std::vector<Result>& results,
                  const std::vector<std::optional<double>>& speedups, const CaseLabels& labels) {
  CaseTable table(results, labels,
                  {{"median", true},
                   {"spread", true},
                   {has_several_origins(results) ? "host time" : "host", true},
                   {"throughput", true},
                   {"check"},
                   {"speed-up", true},
                   {"warnings", false, Column::Role::optional}});
  const bool two_clocks = std::any_of(results.begin(), results.end(), [](const Result& result) {
    return result.timings && result.timings->timer != Timer::host;
  });
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    const std::optional<Timings>& timings = result.timings;
    table.add(result,
              {timings ? format_duration(timings->time_s.median) : "-",
               timings ? spread(timings->time_s) : "-",
               timings && two_clocks ? format_duration(timings->host_time_s.median) : "",
               throughput(result), check(result),
               speedups[i] ? format_number(*speedups[i]) + "x" : "", warning_codes(result)});
    table.set_tone("check", tone_of(result));
  }
  return table.finish();
}

// Whether cases on a GPU differ in what their times were read from.
bool has_unlike_timers(const std::vector<Result>& results) {
  std::set<Timer> timers;
  for (const Result& result : results) {
    if (result.timings && result.spec.device.kind != DeviceKind::cpu)
      timers.insert(result.timings->timer);
  }
  return timers.size() > 1;
}

// The memory that each case would need, for a dry run.
Grid plan_table(const std::vector<Result>& results, const CaseLabels& labels) {
  CaseTable table(results, labels, {{"memory", true}, {"host memory", true}});
  for (const Result& result : results) {
    const auto show = [](std::int64_t bytes) {
      return format_scaled(static_cast<double>(bytes), "B");
    };
    const bool possible = result.skip_cause == SkipCause::dry_run;
    const bool apart = possible && result.spec.device.kind != DeviceKind::cpu;
    table.add(result, {possible ? show(result.memory.device_bytes) : "skipped",
                       apart ? show(result.memory.host_bytes) : ""});
  }
  return table.finish();
}

void add_profiles(const std::vector<Result>& results, const CaseLabels& labels, Page& page) {
  constexpr std::size_t kLongestName = 48;  // The table then fits in 100 columns.
  const CaseColumns columns(results, labels);
  for (const Result& result : results) {
    if (!result.profile || !result.timings) continue;
    Grid grid = profile_table(result, labels.differences(result.spec) + columns.on_host(result),
                              kLongestName);
    if (grid.rows.empty()) page.add_text({grid.caption});
    page.add_table(std::move(grid));
  }
}

void add_summaries(const std::vector<Result>& results, const Workload* workload,
                   const CaseLabels& labels, Page& page) {
  if (workload == nullptr) return;
  for (const Summary& summary : analysis::summaries(results, *workload, labels)) {
    Grid grid{{}, summary.rows, summary.title};
    for (const std::string& title : summary.columns)
      grid.columns.push_back(
          {title, true, grid.columns.empty() ? Column::Role::label : Column::Role::figure});
    for (Row& row : grid.rows) row.resize(grid.columns.size());
    if (grid.rows.empty()) page.add_text({summary.title});
    page.add_table(std::move(grid));
    if (!summary.notes.empty()) page.add_text({join(summary.notes, " ")});
  }
}

void add_workload(const std::vector<Result>& results, const Workload* workload, Page& page) {
  const CaseLabels labels(analysis::specs_of(results));
  const auto any_skipped_for = [&](SkipCause cause) {
    return std::ranges::count(results, std::optional(cause), &Result::skip_cause) > 0;
  };
  const bool only_surveyed = any_skipped_for(SkipCause::survey) &&
                             std::ranges::count(results, Status::ok, &Result::status) == 0;
  if (any_skipped_for(SkipCause::dry_run)) {
    page.add_text(heading(results, labels));
    page.add_table(plan_table(results, labels));
  } else if (!only_surveyed || workload == nullptr) {
    const auto speedups = workload != nullptr
                              ? analysis::speedups(results, workload->describe().parameters)
                              : std::vector<std::optional<double>>(results.size());
    page.add_text(heading(results, labels));
    page.add_table(result_table(results, speedups, labels));
    if (has_unlike_timers(results) &&
        std::ranges::any_of(speedups, &std::optional<double>::has_value))
      page.add_text(
          {"Speed-ups between cases that were timed in different ways are by the host's times."});
    for (const auto table : {bound_table, stage_table, deadline_table, energy_table})
      page.add_table(table(results, labels));
    add_profiles(results, labels, page);
  }
  page.add_text(reasons(results, labels));
  if (!any_skipped_for(SkipCause::dry_run)) add_summaries(results, workload, labels, page);
}

}  // namespace

Page page_of(const ResultList& list) {
  Page page;
  for (const std::vector<Result>& results : group_by(list.file.results, workload_key))
    add_workload(results, analysis::workload_of(results, list.workloads), page);
  return page;
}

Page summaries_of(const ResultList& list) {
  Page page;
  if (list.workloads.empty()) return page;
  for (const std::vector<Result>& results : group_by(list.file.results, workload_key)) {
    const CaseLabels labels(analysis::specs_of(results));
    add_profiles(results, labels, page);
    add_summaries(results, analysis::workload_of(results, list.workloads), labels, page);
  }
  return page;
}

}  // namespace bench::render
