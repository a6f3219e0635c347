// Google Benchmark's --benchmark_out. It has a row for each repetition of a benchmark, and then
// rows of aggregates such as their median. Either kind may be missing.
#include <map>
#include <tuple>

#include "store/other_tools/conversion.hpp"
#include "store/other_tools/tools.hpp"

namespace bench::store {
namespace {

struct BenchmarkRows {
  std::string name;
  std::vector<Node> repetitions{};
  std::map<std::string, Node> aggregates{};
};

std::vector<BenchmarkRows> rows_by_benchmark(const Node& rows) {
  std::vector<BenchmarkRows> benchmarks;
  std::map<std::tuple<std::string, Value, Value>, std::size_t> places;
  for (const Node& row : rows.items()) {
    // These rows fit a curve to a whole family of benchmarks, and hold no time.
    if (!row["big_o"].is_null() || row.json().contains("rms")) continue;
    const std::string name = row[row["run_name"].is_null() ? "name" : "run_name"].text();
    const auto [place, is_new] = places.try_emplace(
        {name, row["family_index"].value(), row["per_family_instance_index"].value()},
        benchmarks.size());
    if (is_new) benchmarks.push_back({name});
    BenchmarkRows& benchmark = benchmarks[place->second];
    if (text_or_empty(row["run_type"]) == "aggregate") {
      benchmark.aggregates.emplace(row["aggregate_name"].text(), row);
    } else {
      benchmark.repetitions.push_back(row);
    }
  }
  return benchmarks;
}

// Reads one figure of a row in its base unit; empty if it is missing or was not finite.
using RowFigure = std::optional<double> (*)(const Node& row);

std::optional<double> row_seconds(const Node& row, const char* key) {
  static const std::map<std::string, double> per_second{
      {"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}};
  const std::optional<double> time = amount_if_known(row[key]);
  if (!time) return std::nullopt;
  const auto unit = per_second.find(row["time_unit"].text());
  if (unit == per_second.end()) row["time_unit"].expected("ns, us, ms or s");
  return *time / unit->second;
}

std::optional<double> row_real_time_s(const Node& row) {
  if (!row.json().contains("real_time")) row["real_time"].expected("a number");
  return row_seconds(row, "real_time");
}

std::optional<double> row_cpu_time_s(const Node& row) { return row_seconds(row, "cpu_time"); }

// Only a program that registers a memory manager has this.
std::optional<double> row_memory_bytes(const Node& row) {
  return amount_if_known(row["max_bytes_used"]);
}

std::optional<Statistics> from_aggregates(const BenchmarkRows& rows, RowFigure figure) {
  const auto aggregate = [&](const char* name) {
    const auto row = rows.aggregates.find(name);
    return row != rows.aggregates.end() ? figure(row->second) : std::nullopt;
  };
  const std::optional<double> mean = aggregate("mean");
  const std::optional<double> median = aggregate("median");
  if (!mean && !median) return std::nullopt;
  // In an aggregate, "iterations" counts the repetitions.
  const Node count = rows.aggregates.begin()->second["iterations"];
  return statistics_from({.median = median ? *median : *mean,
                          .count = count_or_one(count),
                          .mean = mean,
                          .std = aggregate("stddev")});
}

std::optional<Statistics> from_rows(const BenchmarkRows& rows, RowFigure figure) {
  if (rows.repetitions.empty()) return from_aggregates(rows, figure);
  std::vector<double> samples;
  for (const Node& row : rows.repetitions) {
    const std::optional<double> sample = figure(row);
    if (!sample) return std::nullopt;
    samples.push_back(*sample);
  }
  return summarise(samples, count_or_one(rows.repetitions.front()["iterations"]));
}

// Marks the result if any repetition stopped early. An error outranks a skip.
void note_early_stop(const BenchmarkRows& rows, Result& result) {
  for (const Node& row : rows.repetitions) {
    const auto is_set = [&](const char* key) { return !row[key].is_null() && row[key].flag(); };
    if (is_set("error_occurred")) return result.fail(text_or_empty(row["error_message"]));
    if (is_set("skipped")) result.skip(SkipCause::impossible, text_or_empty(row["skip_message"]));
  }
}

Result google_benchmark_result(const BenchmarkRows& rows, bool is_our_export) {
  Result result = result_on_cpu(rows.name);
  note_early_stop(rows, result);
  if (result.status != Status::ok) return result;
  std::optional<Statistics> time_s = from_rows(rows, row_real_time_s);
  if (!time_s) {
    result.fail("its time is not a finite number");
    return result;
  }
  // Our own export has a repetition for each round, and its `cpu_time` is not a CPU time.
  if (is_our_export && rows.repetitions.size() > 1) time_s->rounds = time_s->samples;
  if (!is_our_export)
    result.usage = {from_rows(rows, row_cpu_time_s), from_rows(rows, row_memory_bytes)};
  set_host_time(result, *time_s);
  return result;
}

void read_google_benchmark(const Node& document, ResultFile& file) {
  const Node given = document["context"];
  RunContext& context = file.context;
  context.date = utc_date(text_or_empty(given["date"]));
  context.host.name = text_or_empty(given["host_name"]);
  if (!given["num_cpus"].is_null()) context.host.usable_threads = given["num_cpus"].small_count();
  if (!given["executable"].is_null()) context.command = {given["executable"].text()};
  if (!given["library_version"].is_null())
    context.libraries["Google Benchmark"] = given["library_version"].text();
  // A user adds these two with --benchmark_context.
  context.commit = text_or_empty(given["commit"]);
  context.label = text_or_empty(given["label"]);
  for (const BenchmarkRows& rows : rows_by_benchmark(document["benchmarks"]))
    file.results.push_back(google_benchmark_result(rows, !given["bench_version"].is_null()));
}

}  // namespace

OtherTool google_benchmark_tool() {
  return {"Google Benchmark",
          [](const Json& document) {
            return document.contains("benchmarks") && document.contains("context");
          },
          read_google_benchmark};
}

}  // namespace bench::store
