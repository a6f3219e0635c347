// CSV, in base units and full precision. What is unknown is empty.
#include "analysis/history.hpp"
#include "render/export/csv_writer.hpp"
#include "render/export/fleet_records.hpp"
#include "render/export/history_records.hpp"
#include "render/format.hpp"
#include "render/table/listing.hpp"

namespace bench::render {
namespace {

void results_csv(const ResultList& list, const Output& output) {
  const std::vector<Result>& results = list.file.results;
  write_csv(
      results.size(), [&](std::size_t i) { return record_of(results[i]); }, output.write);
}

void comparison_csv(const Comparison& comparison, const Output& output) {
  const auto record_at = [&](std::size_t i) {
    return record_of(comparison.cases[i], comparison.by);
  };
  write_csv(comparison.cases.size(), record_at, output.write);
}

void thresholds_csv(const Thresholds& thresholds, const Output& output) {
  std::vector<Record> records;
  for (const ThresholdRow& row : thresholds.rows) {
    const ThresholdPoint* crossover = row.crossover();
    for (const ThresholdPoint& point : row.points) {
      Record& record = records.emplace_back(Record{{"workload", row.workload}});
      for (const auto& [name, value] : row.fields)
        record.push_back({name, value, Cell::Origin::parameter});
      record.push_back({"over", row.over});
      for (Cell& cell : record_of(point, thresholds)) record.push_back(std::move(cell));
      record.push_back({"is_crossover", &point == crossover});
    }
  }
  write_csv(records, output.write);
}

void energy_csv(const CommandEnergy& measured, const Output& output) {
  std::vector<Record> records;
  const auto add = [&](const std::string& name, const std::optional<Consumption>& used,
                       const std::string& reason) {
    records.push_back({{"domain", name},
                       {"energy_j", used ? used->energy_j : Value()},
                       {"uncertainty_j", used ? used->uncertainty_j : Value()},
                       {"mean_power_w", used ? used->mean_power_w : Value()},
                       {"elapsed_s", measured.energy.window_s},
                       {"reason", reason}});
  };
  for (const EnergyDomain& domain : measured.energy.domains)
    add(domain.name, domain.used, domain.reason);
  add("total", measured.energy.total, "");
  write_csv(records, output.write);
}

void heat_csv(const HeatList& list, const Output& output) {
  std::vector<std::pair<const HeatRun*, const HeatSample*>> rows;
  for (const HeatRun& run : *list.file.heat) {
    for (const HeatSample& sample : run.samples) rows.emplace_back(&run, &sample);
  }
  const auto record_at = [&](std::size_t i) -> Record {
    const auto [run, sample] = rows[i];
    return {{"time_s", sample->time_s},
            {"temperature_c", sample->temperature_c},
            {"phase", sample->phase ? name_of(*sample->phase) : ""},
            {"device", run->device},
            {"repeat", run->repeat},
            {"power_w", or_empty(sample->power_w)},
            {"sm_clock_hz", or_empty(sample->sm_clock_hz)},
            {"throttled", or_empty(sample->throttled)},
            {"case", run->case_name}};
  };
  write_csv(rows.size(), record_at, output.write);
}

void workloads_csv(const WorkloadList& list, const Output& output) {
  std::vector<Record> records;
  for (const Description& workload : list.workloads)
    records.push_back({{"workload", workload.name},
                       {"devices", device_kinds(workload)},
                       {"summary", workload.summary}});
  write_csv(records, output.write);
}

void devices_csv(const DeviceList& list, const Output& output) {
  const auto bytes = [](std::int64_t size) { return size > 0 ? Value(size) : Value(); };
  std::vector<Record> records;
  for (const DeviceInfo& device : list.devices) {
    Record& record = records.emplace_back(Record{{"device", device.id},
                                                 {"name", device.name},
                                                 {"memory", bytes(device.memory_bytes)},
                                                 {"cache", bytes(device.cache_bytes)},
                                                 {"details", device_details(device, list.simd)}});
    if (!device.ceilings) continue;
    for (const std::string& key : names_of<Ceiling>())
      record.push_back({key, or_empty((*device.ceilings)[from_name<Ceiling>(key)])});
  }
  write_csv(records, output.write);
}

void history_csv(const History& history, const Output& output) {
  std::vector<Record> records;
  for (const TrendStep& found : analysis::steps_in(history))
    records.push_back(record_of(found, history.rules.by));
  if (records.empty()) return output.write(join(step_record_names(history.rules.by), ",") + "\n");
  write_csv(records, output.write);
}

void fleet_csv(const Fleet& fleet, const Output& output) {
  std::vector<Record> host_failures;
  for (const FleetFailure& failure : fleet.failures) {
    if (!failure.case_index) host_failures.push_back(record_of(failure, fleet));
  }
  std::vector<std::pair<const FleetDevice*, const FleetCell*>> cells;
  for (const FleetDevice& device : fleet.devices) {
    for (const FleetCell& cell : device.cells) cells.emplace_back(&device, &cell);
  }
  const auto record_at = [&](std::size_t i) {
    if (i < host_failures.size()) return host_failures[i];
    const auto [device, cell] = cells[i - host_failures.size()];
    return record_of(*cell, *device, fleet);
  };
  write_csv(host_failures.size() + cells.size(), record_at, output.write);
}

}  // namespace

Format csv_format() {
  return {.name = "csv",
          .results = results_csv,
          .comparison = comparison_csv,
          .thresholds = thresholds_csv,
          .energy = energy_csv,
          .heat = heat_csv,
          .workloads = workloads_csv,
          .devices = devices_csv,
          .history = history_csv,
          .fleet = fleet_csv};
}

}  // namespace bench::render
