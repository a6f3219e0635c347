// Google Benchmark's JSON. A repetition is a round or, where there was only one, a sample. Cases
// that have no time are left out.
#include <cmath>

#include "json/writer.hpp"
#include "model/identity.hpp"
#include "render/format.hpp"

namespace bench::render {
namespace {

constexpr double kNanoseconds = 1e9;

void add_repetitions(const Result& result, std::size_t family, JsonWriter& writer) {
  const Statistics& time = result.timings->time_s;
  const Statistics& host = result.timings->host_time_s;
  const std::vector<double>& times_s = time.rounds.empty() ? time.samples : time.rounds;
  const std::string name = path_name(result.spec);
  const std::int64_t samples = time.rounds.empty() ? 1 : time.count / result.rounds();
  const double runs = static_cast<double>(time.runs_per_sample) * static_cast<double>(samples);
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    const double host_s = result.timings->timer == Timer::host ? times_s[i]
                          : i < host.rounds.size()             ? host.rounds[i]
                                                               : host.median;
    writer.value(Json{{"name", name},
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

void gbench_results(const ResultList& list, const Output& output) {
  const RunContext& context = list.file.context;
  JsonWriter writer(output.write);
  writer.begin_object();
  writer.key("context").value(
      Json{{"date", context.date},
           {"host_name", context.host.name},
           {"executable", context.command.empty() ? "" : context.command.front()},
           {"num_cpus", context.host.usable_threads},
           {"caches", Json::array()},
           {"library_build_type", context.build_type == "Debug" ? "debug" : "release"}});
  writer.key("benchmarks").begin_array();
  std::size_t family = 0;
  for (const Result& result : list.file.results) {
    if (result.timings) add_repetitions(result, family++, writer);
  }
  writer.end();
  writer.end();
}

}  // namespace

Format gbench_format() { return {.name = "gbench", .results = gbench_results}; }

}  // namespace bench::render
