// Google Benchmark's JSON. A repetition is a round: its readers take repetitions to be independent,
// and the samples of one round are not. Cases that have no time are left out.
#include <cmath>

#include "json/writer.hpp"
#include "render/export/path_names.hpp"
#include "render/format.hpp"

namespace bench::render {
namespace {

constexpr double kNanoseconds = 1e9;

// One case's rows: a repetition for each round, and then their aggregates if there are several.
void add_gbench_rows(const Result& result, const std::string& name, std::size_t family,
                     JsonWriter& writer) {
  const Statistics& time = result.timings->time_s;
  const std::vector<double> times_s = time.round_medians();
  std::vector<double> host_s = result.timings->host_time_s.round_medians();
  host_s.resize(times_s.size(), result.timings->host_time_s.median);
  const auto add_row = [&](const Json& kind, double real_time, double cpu_time) {
    Json row{{"name", name},
             {"family_index", family},
             {"per_family_instance_index", 0},
             {"run_name", name},
             {"repetitions", times_s.size()},
             {"threads", 1},  // Callers of the kernel, which is what the key means there.
             {"real_time", real_time},
             {"cpu_time", cpu_time},
             {"time_unit", "ns"}};
    row.update(kind);
    writer.value(row);
  };
  const double runs = static_cast<double>(time.runs_per_sample) * static_cast<double>(time.count) /
                      static_cast<double>(times_s.size());
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    add_row({{"run_type", "iteration"},
             {"repetition_index", i},
             {"iterations", std::max(std::llround(runs), 1LL)}},
            times_s[i] * kNanoseconds, host_s[i] * kNanoseconds);
  }
  if (times_s.size() == 1) return;

  const Statistics real = summarise(times_s);
  const Statistics host = summarise(host_s);
  const auto add_aggregate = [&](const std::string& statistic, const char* unit, const auto& of) {
    add_row({{"name", name + "_" + statistic},
             {"run_type", "aggregate"},
             {"aggregate_name", statistic},
             {"aggregate_unit", unit},
             {"iterations", times_s.size()}},
            of(real), of(host));
  };
  using Rounds = const Statistics&;
  add_aggregate("mean", "time", [](Rounds all) { return all.mean * kNanoseconds; });
  add_aggregate("median", "time", [](Rounds all) { return all.median * kNanoseconds; });
  add_aggregate("stddev", "time", [](Rounds all) { return all.std.value_or(0) * kNanoseconds; });
  add_aggregate("cv", "percentage",
                [](Rounds all) { return all.mean > 0 ? all.std.value_or(0) / all.mean : 0; });
}

void gbench_results(const ResultList& list, const Output& output) {
  const RunContext& context = list.file.context;
  JsonWriter writer(output.write);
  writer.begin_object();
  Json described{{"date", context.date},
                 {"host_name", context.host.name},
                 {"executable", context.command.empty() ? "" : context.command.front()},
                 {"num_cpus", context.host.usable_threads},
                 {"caches", Json::array()},
                 {"library_build_type", context.build_type == "Debug" ? "debug" : "release"},
                 {"bench_version", context.version}};
  if (!context.label.empty()) described["label"] = context.label;
  writer.key("context").value(described);
  writer.key("benchmarks").begin_array();
  const PathNames names(list.file);
  std::size_t family = 0;
  for (const Result& result : list.file.results) {
    if (result.timings) add_gbench_rows(result, names.of(result), family++, writer);
  }
  writer.end();
  writer.end();
}

}  // namespace

Format gbench_format() { return {.name = "gbench", .results = gbench_results}; }

}  // namespace bench::render
