#include "render/export/result_records.hpp"

#include <algorithm>

#include "render/table/grid.hpp"
#include "text/strings.hpp"

namespace bench::render {
namespace {

using Cells = Params::Entries;

Cells identity_cells(const CaseSpec& spec) {
  const Settings& settings = spec.settings;
  Cells cells{{"workload", spec.workload},
              {"impl", name_of(spec.impl)},
              {"device", spec.device.id},
              {"device_name", spec.device.name}};
  cells.insert(cells.end(), spec.params.entries().begin(), spec.params.entries().end());
  cells.insert(cells.end(),
               {{"threads", or_empty(settings.threads)},
                {"cache", name_of(settings.cache)},
                {"clock", name_of(settings.clock)},
                {"transfer", settings.transfer ? Value(name_of(*settings.transfer)) : Value()},
                {"seed", std::to_string(settings.seed)},
                {"input", or_empty(settings.input)}});
  return cells;
}

// A case without times has the same columns, with nothing in them.
Cells time_cells(const Result& result) {
  const Timings timings = result.timings.value_or(Timings());
  const Statistics& time = timings.time_s;
  Cells cells{{"median_s", time.median},
              {"mean_s", time.mean},
              {"std_s", or_empty(time.std)},
              {"min_s", time.min},
              {"max_s", time.max},
              {"p99_s", or_empty(time.p99)},
              {"ci95_low_s", time.ci95 ? Value(time.ci95->low) : Value()},
              {"ci95_high_s", time.ci95 ? Value(time.ci95->high) : Value()},
              {"samples", time.count},
              {"runs_per_sample", time.runs_per_sample},
              {"host_median_s", timings.host_time_s.median},
              {"setup_s", timings.setup_s},
              {"flops_per_s", or_empty(result.rate(result.work.flops))},
              {"bytes_per_s", or_empty(result.rate(result.work.bytes))}};
  if (!result.timings) {
    for (auto& cell : cells) cell.second = {};
  }
  if (const std::optional<Bound>& bound = result.bound) {
    cells.insert(cells.end(), {{"bound_by", name_of(bound->by)},
                               {"bound_share", bound->share},
                               {"bound_floor_s", bound->floor_s},
                               {"fits_cache", bound->fits_cache}});
  }
  if (result.rounds() > 1) cells.emplace_back("rounds", result.rounds());
  for (const auto& [name, stats] : timings.stages) {
    cells.emplace_back("stage_" + name + "_s", stats.median);
  }
  return cells;
}

Cells sensor_cells(const Result& result) {
  Cells cells;
  if (const std::optional<Energy>& energy = result.energy) {
    const std::optional<Consumption>& total = energy->total;
    cells = {{"energy_j", total ? total->energy_j : Value()},
             {"above_idle_j", total ? or_empty(total->above_idle_j()) : Value()},
             {"mean_power_w", total ? total->mean_power_w : Value()}};
    for (const EnergyDomain& domain : energy->domains)
      cells.emplace_back("energy_" + domain.name + "_j",
                         domain.used ? domain.used->energy_j : Value());
  }
  if (const std::optional<GpuState>& gpu = result.gpu) {
    const std::set<std::string> reasons = gpu->throttle_reasons.value_or(std::set<std::string>());
    cells.insert(cells.end(), {{"sm_clock_hz", or_empty(gpu->sm_clock_hz)},
                               {"memory_clock_hz", or_empty(gpu->memory_clock_hz)},
                               {"temperature_c", or_empty(gpu->temperature_c)},
                               {"throttle_reasons", join({reasons.begin(), reasons.end()}, " ")}});
  }
  return cells;
}

Cells all_cells(const Result& result) {
  const Check* check = result.deciding_check();
  std::vector<std::string> messages;
  for (const Warning& warning : result.warnings) messages.push_back(warning.message);
  Cells cells = identity_cells(result.spec);
  cells.insert(cells.end(), {{"status", name_of(result.status)},
                             {"reason", result.reason},
                             {"verified", check != nullptr ? Value(check->passed) : Value()},
                             {"error", check != nullptr ? or_empty(check->error) : Value()},
                             {"tolerance", check != nullptr ? Value(check->tolerance) : Value()},
                             {"flops", result.work.flops},
                             {"bytes", result.work.bytes},
                             {"memory_bytes", result.memory.device_bytes},
                             {"warnings", join(messages, " | ")}});
  if (result.origin) cells.emplace_back("host", result.origin->host.name);
  for (auto& cell : time_cells(result)) cells.push_back(std::move(cell));
  for (auto& cell : sensor_cells(result)) cells.push_back(std::move(cell));
  if (const auto& deadline = result.deadline)
    cells.insert(cells.end(), {{"deadline_missed_share", deadline->missed_share},
                               {"deadline_s", deadline->limit_s}});
  if (const auto& traffic = result.traffic)
    cells.insert(cells.end(), {{"download_bytes", or_empty(traffic->download_bytes)},
                               {"launches", or_empty(traffic->launches)},
                               {"upload_bytes", or_empty(traffic->upload_bytes)}});
  for (const auto& named : result.metrics) {
    const bool taken = std::any_of(cells.begin(), cells.end(),
                                   [&](const auto& cell) { return cell.first == named.first; });
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::vector<double>>)
            cells.emplace_back(taken ? "metric_" + named.first : named.first, value);
        },
        named.second);
  }
  return cells;
}

}  // namespace

std::string result_csv(const std::vector<Result>& results) {
  std::vector<Cells> records;
  records.reserve(results.size());
  for (const Result& result : results) records.push_back(all_cells(result));
  return records_csv(records);
}

}  // namespace bench::render
