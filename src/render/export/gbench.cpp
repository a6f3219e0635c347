#include "render/export/gbench.hpp"

#include <fmt/core.h>

#include "json/json.hpp"
#include "json/writer.hpp"
#include "model/identity.hpp"
#include "store/field_writer.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

constexpr double kNanoseconds = 1e9;

// These tools follow a case by its name, so that must not depend on the other cases.
std::string export_name(const CaseSpec& spec) {
  std::string text = spec.workload;
  for (const auto& [name, value] : fields_of(spec)) text += "/" + name + ":" + to_string(value);
  return text;
}

void add_repetitions(const Result& result, std::size_t family, Json& rows) {
  const Statistics& time = result.timings->time_s;
  const Statistics& host = result.timings->host_time_s;
  const std::vector<double>& times_s = time.rounds.empty() ? time.samples : time.rounds;
  const std::string name = export_name(result.spec);
  const std::int64_t samples = time.rounds.empty() ? 1 : time.count / result.rounds();
  const double runs = static_cast<double>(time.runs_per_sample) * static_cast<double>(samples);
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    const double host_s = result.timings->timer == Timer::host ? times_s[i]
                          : i < host.rounds.size()             ? host.rounds[i]
                                                               : host.median;
    rows.push_back({{"name", name},
                    {"family_index", family},
                    {"per_family_instance_index", 0},
                    {"run_name", name},
                    {"run_type", "iteration"},
                    {"repetitions", times_s.size()},
                    {"repetition_index", i},
                    {"threads", 1},  // Callers of the kernel, which is what the key means there.
                    {"iterations", std::llround(runs)},
                    {"real_time", times_s[i] * kNanoseconds},
                    {"cpu_time", host_s * kNanoseconds},
                    {"time_unit", "ns"}});
  }
}

}  // namespace

std::string gbench_json(const RunContext& context, const std::vector<Result>& results) {
  Json rows = Json::array();
  std::size_t family = 0;
  for (const Result& result : results) {
    if (result.timings) add_repetitions(result, family++, rows);
  }
  return pretty({{"context",
                  {{"date", context.date},
                   {"host_name", context.host.name},
                   {"executable", context.command.empty() ? "" : context.command.front()},
                   {"num_cpus", context.host.usable_threads},
                   {"caches", Json::array()},
                   {"library_build_type", context.build_type == "Debug" ? "debug" : "release"}}},
                 {"benchmarks", std::move(rows)}});
}

std::string github_action_json(const std::vector<Result>& results) {
  Json rows = Json::array();
  for (const Result& result : results) {
    if (!result.timings) continue;
    const Statistics& time = result.timings->time_s;
    const std::optional<double> error = time.relative_error();
    rows.push_back(
        {{"name", export_name(result.spec)},
         {"value", time.median * kNanoseconds},
         {"unit", "ns"},
         {"range", error ? "± " + format_number(*error * time.median * kNanoseconds) : "unknown"},
         {"extra", result.spec.device.name}});
  }
  return pretty(rows);
}

}  // namespace bench::render
