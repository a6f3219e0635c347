#include "store/other_tools/tools.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/identity.hpp"

namespace bench::store {
namespace {

const std::vector<OtherTool>& other_tools() {
  static const std::vector<OtherTool> tools{google_benchmark_tool(), nvbench_tool(),
                                            hyperfine_tool(), pytest_benchmark_tool()};
  return tools;
}

// Two benchmarks of one name may run different code, so they must not pass for rounds of one case.
void number_namesakes(std::vector<Result>& results) {
  for (const std::vector<const Result*>& namesakes : group_by(pointers_to(results), key_with_id)) {
    if (namesakes.size() == 1) continue;
    std::int64_t occurrence = 0;
    for (const Result* result : namesakes)
      results[result - results.data()].spec.params.set("occurrence", ++occurrence);
  }
}

}  // namespace

const OtherTool* tool_that_wrote(const Json& document) {
  if (!document.is_object() || document.contains("schema_version")) return nullptr;
  const auto found = std::ranges::find_if(
      other_tools(), [&](const OtherTool& tool) { return tool.wrote(document); });
  return found != other_tools().end() ? &*found : nullptr;
}

std::string other_tool_names() {
  std::string names;
  for (const OtherTool& tool : other_tools()) {
    if (!names.empty()) names += &tool == &other_tools().back() ? " or " : ", ";
    names += tool.name;
  }
  return names;
}

ResultFile read_tool_document(const OtherTool& tool, const Json& document) {
  ResultFile file{.complete = true};
  try {
    tool.read(Node(document), file);
    if (file.results.empty()) throw InputError("it holds no benchmarks");
  } catch (const InputError& error) {
    throw InputError(fmt::format("it is in {}'s format, and {}", tool.name, error.what()));
  }
  for (Result& result : file.results) {
    result.spec.tool = tool.name;
    result.spec.impl.name.clear();
    entry_for(file.context.devices, result.spec.device);
  }
  number_namesakes(file.results);
  return file;
}

}  // namespace bench::store
