// The input of github-action-benchmark's tool `customSmallerIsBetter`. Cases that have no time are
// left out.
#include "json/writer.hpp"
#include "render/export/path_names.hpp"
#include "render/format.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

void github_action_results(const ResultList& list, const Output& output) {
  const PathNames names(list.file);
  JsonWriter writer(output.write);
  writer.begin_array();
  for (const Result& result : list.file.results) {
    if (!result.timings) continue;
    const double median_ns = result.timings->time_s.median * 1e9;
    const std::optional<double> error = result.timings->time_s.relative_error();
    writer.value(Json{{"name", names.of(result)},
                      {"value", median_ns},
                      {"unit", "ns"},
                      {"range", error ? "± " + format_number(*error * median_ns) : "unknown"},
                      {"extra", result.spec.device.name}});
  }
  writer.end();
}

}  // namespace

Format github_action_format() {
  return {.name = "github-action", .results = github_action_results};
}

}  // namespace bench::render
