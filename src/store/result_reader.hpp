// Results from the format that docs/result.schema.json describes. Unknown keys are ignored, and of
// the known ones only those that say what a case is and how long it took must be there.
#pragma once

#include <string>
#include <vector>

#include "json/node.hpp"
#include "model/result.hpp"

namespace bench::store {

struct ResultFile {
  std::string path;
  bool complete = false;
  RunContext context;
  std::vector<Result> results;
  Json json;  ///< As it stands in the file, with the keys that this version does not know.
};

/// Throws `InputError`, naming the path, for anything but a result file that this version can read.
ResultFile read_result_file(const std::string& path);

/// The same for the text of one, which `name` stands for in errors.
ResultFile parse_result_file(const std::string& text, const std::string& name);

/// Throws `InputError` unless this is a result document of a version that can be read.
void require_result_format(const Json& json);

/// Of the device, these read only the id, kind and name that a result holds.
CaseSpec spec_from(const Node& node);
Result result_from(const Node& node);

}  // namespace bench::store
