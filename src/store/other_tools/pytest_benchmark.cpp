// pytest-benchmark's --benchmark-json and --benchmark-save. Only the first lists the samples. A
// test that fails before it has been timed is not in the file.
#include "store/other_tools/conversion.hpp"
#include "store/other_tools/tools.hpp"

namespace bench::store {
namespace {

// What pytest-benchmark calls a round is a sample, and its iterations are the runs in one.
Statistics pytest_statistics(const Node& stats) {
  if (auto listed = statistics_of_list(stats["data"], count_or_one(stats["iterations"])))
    return *listed;
  return statistics_from({stats["median"].amount(), count_or_one(stats["rounds"]),
                          amount_if_known(stats["mean"]), amount_if_known(stats["stddev"]),
                          amount_if_known(stats["min"]), amount_if_known(stats["q1"]),
                          amount_if_known(stats["q3"]), amount_if_known(stats["max"])});
}

void read_pytest_benchmark(const Node& document, ResultFile& file) {
  const Node machine = document["machine_info"];
  RunContext& context = file.context;
  context.date = utc_date(text_or_empty(document["datetime"]));
  context.host.name = text_or_empty(machine["node"]);
  context.host.cpu = text_or_empty(machine["cpu"]["brand_raw"]);
  if (!machine["cpu"]["count"].is_null())
    context.host.usable_threads = machine["cpu"]["count"].small_count();
  if (!machine["python_version"].is_null())
    context.libraries["Python"] = machine["python_version"].text();
  // Outside a repository, the commit is a word such as "unversioned".
  const std::string commit = text_or_empty(document["commit_info"]["id"]);
  if (commit.find_first_not_of("0123456789abcdef") == std::string::npos)
    context.label = context.commit = commit.substr(0, 12);

  for (const Node& entry : document["benchmarks"].items()) {
    const Node name = entry[entry["fullname"].is_null() ? "name" : "fullname"];
    set_host_time(file.results.emplace_back(result_on_cpu(name.text(), context.host.cpu)),
                  pytest_statistics(entry["stats"]));
  }
}

}  // namespace

OtherTool pytest_benchmark_tool() {
  return {"pytest-benchmark",
          [](const Json& document) {
            return document.contains("benchmarks") && document.contains("machine_info");
          },
          read_pytest_benchmark};
}

}  // namespace bench::store
