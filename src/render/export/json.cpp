// One JSON document. For results and heat, it is the one that -o saves.
#include "json/writer.hpp"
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

void comparison_json(const Comparison& comparison, const Output& output) {
  Json counts = Json::object();
  for (const auto& [verdict, count] : comparison.counts()) counts[name_of(verdict)] = count;
  JsonWriter writer(output.write);
  writer.begin_object();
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
                       {"by", name_of(thresholds.by)},
                       {"rows", rows}}));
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

}  // namespace

Format json_format() {
  return {.name = "json",
          .results = file_json,
          .comparison = comparison_json,
          .thresholds = thresholds_json,
          .energy = energy_json,
          .heat = file_json,
          .workloads = workloads_json,
          .devices = devices_json};
}

}  // namespace bench::render
