#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/heat.hpp"
#include "model/result.hpp"

namespace bench::store {

inline constexpr int kSchemaVersion = 1;

/// A result as it stands in a file. A file that is saved often can keep these.
std::string document_entry(const Result& result);

/// The text of a result file.
std::string document_text(const RunContext& context, bool complete,
                          const std::vector<std::string_view>& entries);
std::string document_text(const RunContext& context, bool complete,
                          const std::vector<Result>& results);

/// The same, with the runs of `bench thermal`.
std::string document_text(const RunContext& context, bool complete,
                          const std::vector<Result>& results, const std::vector<HeatRun>& runs,
                          double limit_c);

/// One result as one line of JSON.
std::string json_line(const Result& result);

}  // namespace bench::store
