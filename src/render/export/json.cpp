// One JSON document. For results, heat and health, it is the one that -o saves.
#include "render/export/json.hpp"

#include "analysis/fleet.hpp"
#include "analysis/history.hpp"
#include "json/writer.hpp"
#include "render/export/fleet_records.hpp"
#include "render/export/history_records.hpp"
#include "render/export/json_objects.hpp"
#include "render/export/records.hpp"
#include "render/format.hpp"
#include "store/field_writer.hpp"
#include "store/result_writer.hpp"

namespace bench::render {
namespace {

// The members of `record`, and then those of `more`.
Json object_of(const Record& record, Json more = Json::object()) {
  JsonMembers members;
  for (const Cell& cell : record) members.emplace_back(cell.name, store::json_of(cell.value));
  for (auto item = more.begin(); item != more.end(); ++item)
    members.emplace_back(item.key(), std::move(*item));
  return take_object(members);
}

void write_verdicts(const Comparison& comparison, JsonWriter& writer) {
  Json counts = Json::object();
  for (const auto& [verdict, count] : comparison.counts()) counts[name_of(verdict)] = count;
  writer.key("passed").value(comparison.passes());
  writer.key("by").value(name_of(comparison.by));
  writer.key("tolerance").value(comparison.tolerance);
  writer.key("strict").value(comparison.strict);
  writer.key("counts").value(counts);
  writer.key("warnings").value(comparison.warnings);
  writer.key("cases").begin_array();
  for (const ComparedCase& item : comparison.cases)
    writer.value(object_of(record_of(item, comparison.by), store::json_of(item.spec)));
  writer.end();
}

void comparison_json(const Comparison& comparison, const Output& output) {
  JsonWriter writer(output.write);
  writer.begin_object();
  write_verdicts(comparison, writer);
  writer.end();
}

void thresholds_json(const Thresholds& thresholds, const Output& output) {
  Json rows = Json::array();
  for (const ThresholdRow& row : thresholds.rows) {
    Json points = Json::array();
    for (const ThresholdPoint& point : row.points)
      points.push_back(object_of(record_of(point, thresholds)));
    const ThresholdPoint crossover =
        row.crossover() != nullptr ? *row.crossover() : ThresholdPoint();
    rows.push_back({{"workload", row.workload},
                    {"fixed", store::json_of(row.fields)},
                    {"over", row.over},
                    {"crossover", store::json_of(crossover.at)},
                    {"payback_calls", store::json_of(crossover.payback_calls)},
                    {"points", points}});
  }
  output.write(pretty({{"a", thresholds.a.id},
                       {"b", thresholds.b.id},
                       {"between", name_of(thresholds.between)},
                       {"by", name_of(thresholds.by)},
                       {"rows", rows}}));
}

void pick_json(const Pick& pick, const Output& output) {
  Json candidates = Json::array();
  for (const PickCandidate& candidate : pick.candidates)
    candidates.push_back(object_of(record_of(candidate, pick.by)));
  const auto chosen = [&](const char* key) {
    return pick.chosen ? candidates[*pick.chosen][key] : Json();
  };
  output.write(pretty({{"pick", chosen("name")},
                       {"device", chosen("device")},
                       {"impl", chosen("impl")},
                       {"threads", chosen("threads")},
                       {"tie", pick.tie},
                       {"by", name_of(pick.by)},
                       {"candidates", candidates}}));
}

template <class List>
void file_json(const List& list, const Output& output) {
  store::write_result_file(list.file, output.write);
}

void energy_json(const CommandEnergy& measured, const Output& output) {
  output.write(pretty(store::json_of(measured)));
}

void workloads_json(const WorkloadList& list, const Output& output) {
  output.write(pretty({{"workloads", workload_objects(list)}}));
}

void devices_json(const DeviceList& list, const Output& output) {
  output.write(
      pretty({{"devices", device_objects(list)}, {"sensors", store::json_of(list.sensors)}}));
}

void history_json(const History& history, const Output& output) {
  const auto objects_of = [&](const std::vector<TrendStep>& steps) {
    Json objects = Json::array();
    for (const TrendStep& found : steps)
      objects.push_back(object_of(record_of(found, history.rules.by)));
    return objects;
  };
  Json series = Json::array();
  for (const Trend& trend : history.trends) series.push_back(object_of(record_of(trend, history)));
  output.write(pretty({{"changes", objects_of(analysis::steps_in(history))},
                       {"unconfirmed", objects_of(analysis::unconfirmed_in(history))},
                       {"by", name_of(history.rules.by)},
                       {"tolerance", history.rules.tolerance},
                       {"runs", history.runs.size()},
                       {"series", series},
                       {"warnings", history.warnings}}));
}

void fleet_json(const Fleet& fleet, const Output& output) {
  JsonWriter writer(output.write);
  const auto write_cells = [&](const char* key, const std::vector<Standing>& standings) {
    writer.key(key).begin_array();
    for (const auto& [device, cell] : analysis::worst_cells(fleet, standings))
      writer.value(object_of(record_of(*cell, *device, fleet)));
    writer.end();
  };
  const auto write_all = [&](const char* key, const auto& items) {
    writer.key(key).begin_array();
    for (const auto& item : items) writer.value(object_of(record_of(item, fleet)));
    writer.end();
  };
  writer.begin_object();
  writer.key("passed").value(fleet.passes());
  writer.key("tolerance").value(fleet.rules.tolerance);
  writer.key("strict").value(fleet.rules.strict);
  writer.key("hosts").value(fleet.hosts);
  write_cells("outliers", {Standing::slower});
  write_all("failures", fleet.failures);
  write_cells("doubts", {kDoubts.begin(), kDoubts.end()});
  write_all("devices", fleet.devices);
  writer.key("cases").begin_array();
  for (const FleetCase& item : fleet.cases) writer.value(object_of(record_of(item)));
  writer.end();
  writer.key("unreadable").value(fleet.unreadable);
  writer.key("warnings").value(fleet.warnings);
  writer.end();
}

}  // namespace

void write_verdict_file(const Comparison& comparison, const ResultFile& results,
                        const TextSink& sink) {
  store::write_result_file(results, sink,
                           [&](JsonWriter& writer) { write_verdicts(comparison, writer); });
}

void write_fleet_file(const Fleet& fleet, const TextSink& sink) { fleet_json(fleet, {sink}); }

Format json_format() {
  return {.name = "json",
          .results = file_json,
          .comparison = comparison_json,
          .thresholds = thresholds_json,
          .pick = pick_json,
          .energy = energy_json,
          .heat = file_json,
          .health = file_json,
          .workloads = workloads_json,
          .devices = devices_json,
          .history = history_json,
          .fleet = fleet_json};
}

}  // namespace bench::render
