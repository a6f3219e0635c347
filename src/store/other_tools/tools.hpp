// The other benchmark tools whose JSON can be read as a result file. Each has a file in this
// folder, and a line in the table in tools.cpp.
//
// A file is one round of each of its cases. Whatever a tool repeats, it repeats within moments and
// mostly within one process, so the repeats share a bias that their scatter does not show.
#pragma once

#include <string>

#include "json/node.hpp"
#include "model/result_file.hpp"

namespace bench::store {

struct OtherTool {
  const char* name;

  /// Whether a document, which is an object, has the keys that mark this tool's files.
  bool (*wrote)(const Json& document);

  /// Fills in the context and the results. Throws `InputError`.
  void (*read)(const Node& document, ResultFile& file);
};

OtherTool google_benchmark_tool();
OtherTool nvbench_tool();
OtherTool hyperfine_tool();
OtherTool pytest_benchmark_tool();

/// The tool that wrote a document; null if it is none of them.
const OtherTool* tool_that_wrote(const Json& document);

/// "Google Benchmark, NVBench or ...", for messages.
std::string other_tool_names();

/// Throws `InputError` if the document is faulty, or holds no benchmark.
ResultFile read_tool_document(const OtherTool& tool, const Json& document);

}  // namespace bench::store
