#include "render/table/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "render/table/case_columns.hpp"
#include "render/table/energy.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

// With less arithmetic a byte than this, bytes a second say more than FLOP/s.
constexpr double kFlopsPerByte = 2;

template <class T>
std::vector<T> concatenate(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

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

std::string paint(std::string line) {
  for (const auto& [word, colour] :
       {std::pair{" ok ", 32}, {" FAILED", 31}, {" MISSED", 31}, {" unchecked", 33}}) {
    if (const std::size_t at = line.find(word); at != std::string::npos) {
      line.replace(at, std::string_view(word).size(),
                   fmt::format("\033[{}m{}\033[0m", colour, word));
    }
  }
  return line;
}

// Lays out rows of figures, each beside the case that it belongs to.
class Sheet {
 public:
  Sheet(const analysis::CaseLabels& labels, TableStyle style, std::vector<Column> columns)
      : labels_(labels), style_(style), figures_{std::move(columns), {}} {}

  void add(const CaseSpec& spec, Row row) {
    specs_.push_back(&spec);
    figures_.rows.push_back(std::move(row));
  }

  [[nodiscard]] bool empty() const { return specs_.empty(); }

  // What does not fit the page gives way in turn: first the warnings, which standard error has in
  // full, and then the parameters' columns, which become a heading over their rows.
  std::string render() {
    figures_.drop_empty_columns();
    if (style_.markdown) return bench::render::render(beside(0), Format::markdown);
    if (beside(0).width() > kPageWidth && figures_.columns.back().title == "warnings") {
      for (Row& row : figures_.rows) row.back().clear();
      figures_.drop_empty_columns();
    }
    const bool headings = beside(0).width() > kPageWidth;
    const auto lines = aligned_lines(beside(headings ? labels_.varying_params().size() : 0));
    std::string text = (style_.colour ? "\033[1m" + lines[0] + "\033[0m" : lines[0]) + "\n";
    std::string heading;
    for (std::size_t i = 0; i < specs_.size(); ++i) {
      if (headings && heading != labels_.params(*specs_[i])) {
        heading = labels_.params(*specs_[i]);
        text += "\n" + wrap(heading);
      }
      text += (style_.colour ? paint(lines[i + 1]) : lines[i + 1]) + "\n";
    }
    return text;
  }

 private:
  [[nodiscard]] Grid beside(std::size_t skipped) const {
    Grid grid{concatenate(case_columns(labels_), figures_.columns), {}};
    grid.columns.erase(grid.columns.begin(), grid.columns.begin() + skipped);
    for (std::size_t i = 0; i < specs_.size(); ++i) {
      Row& row =
          grid.rows.emplace_back(concatenate(case_cells(labels_, *specs_[i]), figures_.rows[i]));
      row.erase(row.begin(), row.begin() + skipped);
    }
    return grid;
  }

  const analysis::CaseLabels& labels_;
  TableStyle style_;
  Grid figures_;
  std::vector<const CaseSpec*> specs_;
};

std::string heading(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                    TableStyle style) {
  std::map<std::string, std::string> devices;
  for (const Result& result : results) devices[result.spec.device.id] = result.spec.device.name;
  std::string text = paragraph(labels.title(), style.markdown);
  for (const auto& [id, name] : devices)
    text += paragraph(fmt::format("{}: {}", id, name), style.markdown);
  return style.markdown ? text : text + "\n";
}

std::string stage_table(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                        TableStyle style) {
  Sheet sheet(labels, style,
              {{"stage"},
               {"median", true},
               {"mean", true},
               {"std", true},
               {"min", true},
               {"max", true},
               {"p99", true}});
  for (const Result& result : results) {
    if (!result.timings || result.timings->stages.empty()) continue;
    const auto add = [&](const std::string& name, const Statistics& stats) {
      sheet.add(result.spec,
                {name, format_duration(stats.median), format_duration(stats.mean),
                 stats.std ? format_duration(*stats.std) : "", format_duration(stats.min),
                 format_duration(stats.max), stats.p99 ? format_duration(*stats.p99) : ""});
    };
    for (const auto& [name, stats] : result.timings->stages) add(name, stats);
    add("total", result.timings->time_s);
  }
  return sheet.empty() ? "" : "\n" + sheet.render();
}

std::string deadline_table(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                           TableStyle style) {
  Sheet sheet(labels, style,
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
    sheet.add(result.spec,
              {format_duration(result.deadline->limit_s), std::to_string(time_s.count),
               format_percent(result.deadline->missed_share), format_duration(*time_s.p99),
               format_duration(time_s.max), *met ? "met" : "MISSED"});
  }
  return sheet.empty() ? "" : "\n" + sheet.render();
}

std::string energy_table(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                         TableStyle style) {
  Sheet sheet(
      labels, style,
      {{"domain"}, {"energy a run", true}, {"above idle", true}, {"power", true}, {"idle", true}});
  for (const Result& result : results) {
    if (!result.energy) continue;
    for (const auto& [name, used] : energy_rows(*result.energy)) {
      const std::optional<double> above_j = used.above_idle_j();
      sheet.add(result.spec,
                {name, format_energy(used.energy_j), above_j ? format_energy(*above_j) : "-",
                 format_scaled(used.mean_power_w, "W"),
                 above_j ? format_scaled(*used.idle_power_w, "W") : "-"});
    }
    if (!result.energy->total) sheet.add(result.spec, {"total", "unknown", "-", "-", "-"});
  }
  return sheet.empty() ? "" : "\n" + sheet.render();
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

std::string bound_table(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                        TableStyle style) {
  if (std::ranges::none_of(results, [](const Result& result) { return result.bound.has_value(); }))
    return "";
  Sheet sheet(labels, style,
              {{"bound by"}, {"limit", true}, {"at best", true}, {"share", true}, {"note"}});
  for (const Result& result : results) {
    if (const std::optional<Bound>& bound = result.bound) {
      sheet.add(result.spec,
                {name_of(bound->by), limit_text(result), format_duration(bound->floor_s),
                 format_percent(bound->share),
                 bound->by == Limit::memory && bound->fits_cache ? "fits the cache" : ""});
    } else if (result.timings) {
      sheet.add(result.spec, {"unknown", "", "-", "-", ""});
    }
  }
  return "\n" + sheet.render();
}

}  // namespace

std::string reasons(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                    TableStyle style) {
  std::map<std::string, std::pair<const Result*, int>> distinct;
  std::string text;
  for (const Result& result : results) {
    if (result.status == Status::ok || result.skip_cause == SkipCause::dry_run ||
        result.skip_cause == SkipCause::survey)
      continue;
    ++distinct.try_emplace(result.reason, &result, 0).first->second.second;
  }
  for (const auto& [reason, cases] : distinct) {
    const std::string others =
        cases.second > 1 ? fmt::format(" and {} more", cases.second - 1) : "";
    text += paragraph(fmt::format("{}{} {}: {}", labels.name(cases.first->spec), others,
                                  name_of(cases.first->status), reason),
                      style.markdown);
  }
  return text.empty() ? "" : "\n" + text;
}

std::string summary_table(const Summary& summary, TableStyle style) {
  Grid grid{{}, summary.rows};
  for (const std::string& title : summary.columns) grid.columns.push_back({title, true});
  std::string text = "\n" + paragraph(summary.title, style.markdown) +
                     render(grid, style.markdown ? Format::markdown : Format::table);
  if (!summary.notes.empty()) text += "\n" + paragraph(join(summary.notes, " "), style.markdown);
  return text;
}

std::string result_table(const std::vector<Result>& results,
                         const std::vector<std::optional<double>>& speedups,
                         const analysis::CaseLabels& labels, TableStyle style) {
  Sheet sheet(labels, style,
              {{"median", true},
               {"spread", true},
               {"host", true},
               {"throughput", true},
               {"check"},
               {"speed-up", true},
               {"warnings"}});
  const bool two_clocks = std::any_of(results.begin(), results.end(), [](const Result& result) {
    return result.timings && result.timings->timer != Timer::host;
  });
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    const std::optional<Timings>& timings = result.timings;
    sheet.add(result.spec,
              {timings ? format_duration(timings->time_s.median) : "-",
               timings ? spread(timings->time_s) : "-",
               timings && two_clocks ? format_duration(timings->host_time_s.median) : "",
               throughput(result), check(result),
               speedups[i] ? format_number(*speedups[i]) + "x" : "", warning_codes(result)});
  }
  return heading(results, labels, style) + sheet.render() + bound_table(results, labels, style) +
         stage_table(results, labels, style) + deadline_table(results, labels, style) +
         energy_table(results, labels, style) + reasons(results, labels, style);
}

std::string plan_table(const std::vector<Result>& results, const analysis::CaseLabels& labels,
                       TableStyle style) {
  Sheet sheet(labels, style, {{"memory", true}, {"host memory", true}});
  for (const Result& result : results) {
    const auto show = [](std::int64_t bytes) {
      return format_scaled(static_cast<double>(bytes), "B");
    };
    const bool possible = result.skip_cause == SkipCause::dry_run;
    const bool apart = possible && result.spec.device.kind != DeviceKind::cpu;
    sheet.add(result.spec, {possible ? show(result.memory.device_bytes) : "skipped",
                            apart ? show(result.memory.host_bytes) : ""});
  }
  return heading(results, labels, style) + sheet.render() + reasons(results, labels, style);
}

}  // namespace bench::render
