// JSON Lines: one object a line. A run prints each result as soon as it has it.
#include "json/writer.hpp"
#include "render/export/json_objects.hpp"
#include "render/format.hpp"
#include "store/field_writer.hpp"

namespace bench::render {
namespace {

void result_line(const Result& result, const Output& output) {
  output.write(compact(store::json_of(result)) + "\n");
}

void result_lines(const ResultList& list, const Output& output) {
  for (const Result& result : list.file.results) result_line(result, output);
}

void workload_lines(const WorkloadList& list, const Output& output) {
  for (const Json& item : workload_objects(list)) output.write(compact(item) + "\n");
}

void device_lines(const DeviceList& list, const Output& output) {
  for (const Json& item : device_objects(list)) output.write(compact(item) + "\n");
}

}  // namespace

Format jsonl_format() {
  return {.name = "jsonl",
          .results = result_lines,
          .workloads = workload_lines,
          .devices = device_lines,
          .each_result = result_line};
}

}  // namespace bench::render
