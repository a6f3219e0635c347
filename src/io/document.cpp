#include "io/document.hpp"

#include <fmt/core.h>

#include "io/result_json.hpp"

namespace bench::io {

void Document::add(const Result& result) {
  results_ += results_.empty() ? "\n    " : ",\n    ";
  results_ += pretty(json_of(result), 2);
}

std::string Document::text(const RunContext& context, bool complete) const {
  return fmt::format(
      "{{\n  \"schema_version\": {},\n  \"complete\": {},\n  \"context\": {},\n"
      "  \"results\": [{}\n  ]\n}}\n",
      kSchemaVersion, complete, pretty(json_of(context), 1), results_);
}

std::string json_line(const Result& result) { return compact(json_of(result)) + "\n"; }

}  // namespace bench::io
