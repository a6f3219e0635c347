#include "render/export/records.hpp"

#include "model/identity.hpp"
#include "render/table/threshold_blocks.hpp"
#include "text/strings.hpp"

namespace bench::render {
namespace {

Record identity_cells(const CaseSpec& spec) {
  const Settings& settings = spec.settings;
  Record cells{{"workload", spec.workload},
               {"impl", spec.impl.name},
               {"device", spec.device.id},
               {"device_name", spec.device.name}};
  for (const auto& [name, value] : spec.params.entries())
    cells.push_back({name, value, Cell::Origin::parameter});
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
Record time_cells(const Result& result) {
  static const Timings none;
  const Timings& timings = result.timings ? *result.timings : none;
  const Statistics& time = timings.time_s;
  Record cells{{"median_s", time.median},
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
    for (Cell& cell : cells) cell.value = {};
  }
  if (const std::optional<Bound>& bound = result.bound) {
    cells.insert(cells.end(), {{"bound_by", name_of(bound->by)},
                               {"bound_share", bound->share},
                               {"bound_floor_s", bound->floor_s},
                               {"fits_cache", bound->fits_cache}});
  }
  if (result.rounds() > 1) cells.push_back({"rounds", result.rounds()});
  for (const auto& [name, stats] : timings.stages) {
    cells.push_back({"stage_" + name + "_s", stats.median});
  }
  return cells;
}

Record sensor_cells(const Result& result) {
  Record cells;
  if (const std::optional<Energy>& energy = result.energy) {
    const std::optional<Consumption>& total = energy->total;
    cells = {{"energy_j", total ? total->energy_j : Value()},
             {"above_idle_j", total ? or_empty(total->above_idle_j()) : Value()},
             {"mean_power_w", total ? total->mean_power_w : Value()}};
    for (const EnergyDomain& domain : energy->domains)
      cells.push_back(
          {"energy_" + domain.name + "_j", domain.used ? domain.used->energy_j : Value()});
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

}  // namespace

Record record_of(const Result& result) {
  const Check* check = result.deciding_check();
  std::vector<std::string> messages;
  for (const Warning& warning : result.warnings) messages.push_back(warning.message);
  Record cells = identity_cells(result.spec);
  cells.insert(cells.end(), {{"status", name_of(result.status)},
                             {"reason", result.reason},
                             {"verified", check != nullptr ? Value(check->passed) : Value()},
                             {"error", check != nullptr ? or_empty(check->error) : Value()},
                             {"tolerance", check != nullptr ? Value(check->tolerance) : Value()},
                             {"flops", result.work.flops},
                             {"bytes", result.work.bytes},
                             {"memory_bytes", result.memory.device_bytes},
                             {"warnings", join(messages, " | ")}});
  if (result.origin) cells.push_back({"host", result.origin->host.name});
  for (auto& cell : time_cells(result)) cells.push_back(std::move(cell));
  for (auto& cell : sensor_cells(result)) cells.push_back(std::move(cell));
  if (const auto& deadline = result.deadline) {
    cells.push_back({"deadline_missed_share", deadline->missed_share});
    cells.push_back({"deadline_s", deadline->limit_s});
  }
  if (const auto& traffic = result.traffic) {
    if (traffic->download_bytes) cells.push_back({"download_bytes", *traffic->download_bytes});
    if (traffic->launches) cells.push_back({"launches", *traffic->launches});
    if (traffic->upload_bytes) cells.push_back({"upload_bytes", *traffic->upload_bytes});
  }
  for (const auto& metric : result.metrics) {
    const auto add = [&]<class T>(const T& value) {
      if constexpr (!std::is_same_v<T, std::vector<double>>)
        cells.push_back({metric.first, value, Cell::Origin::metric});
    };
    std::visit(add, metric.second);
  }
  return cells;
}

Record record_of(const ComparedCase& item, Cost by) {
  const Change change = item.change.value_or(Change());
  const auto known = [&](Value value) { return item.change ? std::move(value) : Value(); };
  Record record{{"name", full_name(item.spec)},
                {"verdict", name_of(item.verdict)},
                {std::string("old") + unit_suffix(by), known(change.before)},
                {std::string("new") + unit_suffix(by), known(change.after)},
                {"ratio", known(change.ratio)},
                {"ratio_low", change.ci95 ? change.ci95->low : Value()},
                {"ratio_high", change.ci95 ? change.ci95->high : Value()},
                {"p_value", known(change.p_value)},
                {"rounds", known(change.rounds)},
                {"reason", item.reason.empty() ? Value() : item.reason}};
  if (!item.on_host().empty()) {
    record.push_back({"host", null_if_empty(item.host)});
    record.push_back({"old_host", null_if_empty(item.old_host)});
  }
  if (!item.spec.tool.empty()) record.push_back({"checked", false});
  for (const auto& [cost, other] : item.costs) {
    record.push_back({"old_" + name_of(cost) + unit_suffix(cost), other.before});
    record.push_back({"new_" + name_of(cost) + unit_suffix(cost), other.after});
  }
  return record;
}

Record record_of(const PickCandidate& candidate, Cost by) {
  const Result& result = candidate.result;
  return {{"name", candidate.name},
          {"device", result.spec.device.id},
          {"impl", result.spec.impl.name},
          {"threads", field_of(result.spec, "threads")},
          {"status", name_of(result.status)},
          {"reason", result.reason.empty() ? Value() : Value(result.reason)},
          {name_of(by) + unit_suffix(by), or_empty(candidate.cost)}};
}

Record record_of(const ThresholdPoint& point, const Thresholds& thresholds) {
  return {{"at", point.at},
          {"winner", winner_text(point, thresholds.a.id, thresholds.b.id)},
          {std::string("a") + unit_suffix(thresholds.by), or_empty(point.a)},
          {std::string("b") + unit_suffix(thresholds.by), or_empty(point.b)},
          {"speedup", or_empty(point.speedup())},
          {"payback_calls", or_empty(point.payback_calls)}};
}

}  // namespace bench::render
