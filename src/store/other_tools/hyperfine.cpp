// hyperfine's --export-json. It says nothing of the machine or the date.
#include <array>

#include "store/other_tools/conversion.hpp"
#include "store/other_tools/tools.hpp"

namespace bench::store {
namespace {

Result hyperfine_result(const Node& entry) {
  Result result = result_on_cpu(entry["command"].text());
  // With --ignore-failure, hyperfine also times runs that fail. One that was killed has no code.
  for (const Node& code : entry["exit_codes"].items()) {
    if (!code.is_null() && code.number() == 0) continue;
    result.fail(code.is_null() ? "it was killed"
                               : "it exited with code " + to_string(code.value()));
    return result;
  }
  const std::optional<Statistics> listed = statistics_of_list(entry["times"]);
  const char* middle = entry["median"].is_null() ? "mean" : "median";
  set_host_time(result, listed ? *listed : summarise(std::array{entry[middle].amount()}));

  Usage& usage = result.usage.emplace();
  usage.peak_memory_bytes = statistics_of_list(entry["memory_usage_byte"]);
  if (!entry["user"].is_null() && !entry["system"].is_null())
    usage.cpu_time_s = summarise(std::array{entry["user"].amount() + entry["system"].amount()});
  return result;
}

}  // namespace

OtherTool hyperfine_tool() {
  return {"hyperfine",
          [](const Json& document) {
            const auto results = document.find("results");
            return results != document.end() && results->is_array() && !results->empty() &&
                   results->front().contains("command");
          },
          [](const Node& document, ResultFile& file) {
            for (const Node& entry : document["results"].items())
              file.results.push_back(hyperfine_result(entry));
          }};
}

}  // namespace bench::store
