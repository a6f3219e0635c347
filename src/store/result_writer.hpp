// Writes result files, in the format that docs/result.schema.json describes.
#pragma once

#include <functional>
#include <vector>

#include "files/output_file.hpp"
#include "model/result_file.hpp"
#include "text/strings.hpp"

namespace bench {
class JsonWriter;
}

namespace bench::store {

inline constexpr int kSchemaVersion = 1;

/// `add_keys` may write more members at the end of the outermost object.
void write_result_file(const ResultFile& file, const TextSink& sink,
                       const std::function<void(JsonWriter&)>& add_keys = nullptr);
void save_result_file(const ResultFile& file, const OutputFile& to);

/// A result as it stands in a file. A run that saves often keeps these, and formats each only once.
JsonText formatted_result(const Result& result);

void write_result_file(bool complete, const RunContext& context,
                       const std::vector<const JsonText*>& results, const TextSink& sink);

}  // namespace bench::store
