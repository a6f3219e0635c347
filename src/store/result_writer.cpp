#include "store/result_writer.hpp"

#include <fmt/core.h>

#include "store/heat_json.hpp"
#include "store/result_json.hpp"

namespace bench::store {

std::string document_entry(const Result& result) { return pretty(json_of(result), 2); }

std::string document_text(const RunContext& context, bool complete,
                          const std::vector<std::string_view>& entries) {
  std::string text = fmt::format(
      "{{\n  \"schema_version\": {},\n  \"complete\": {},\n  \"context\": {},\n  \"results\": [",
      kSchemaVersion, complete, pretty(json_of(context), 1));
  for (const std::string_view entry : entries)
    text.append(text.back() == '[' ? "\n    " : ",\n    ").append(entry);
  return text.append("\n  ]\n}\n");
}

std::string document_text(const RunContext& context, bool complete,
                          const std::vector<Result>& results) {
  std::vector<std::string> entries;
  entries.reserve(results.size());
  for (const Result& result : results) entries.push_back(document_entry(result));
  return document_text(context, complete,
                       std::vector<std::string_view>(entries.begin(), entries.end()));
}

std::string document_text(const RunContext& context, bool complete,
                          const std::vector<Result>& results, const std::vector<HeatRun>& runs,
                          double limit_c) {
  return with_keys(document_text(context, complete, results), heat_keys(runs, limit_c));
}

std::string json_line(const Result& result) { return compact(json_of(result)) + "\n"; }

}  // namespace bench::store
