// A suite as it is written: JSON, with comments. What its keys mean is the command line's business.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench::store {

/// The items of an array, or the one of a plain value, as they would be typed. Null has none.
using SuiteValue = std::vector<std::string>;

/// By name, with underscores for hyphens.
using SuiteKeys = std::map<std::string, SuiteValue>;

struct SuiteEntry {
  std::optional<std::string> workload;
  SuiteKeys params;
  SuiteKeys options;
};

struct Suite {
  std::string name;
  std::string folder;  ///< What its relative paths start from; empty for the current one.
  SuiteEntry defaults;
  std::vector<SuiteEntry> cases;
};

/// The suites in configs/, which the build puts in the program.
std::vector<std::string> installed_suite_names();

/// Reads a file or, if there is none of that name, an installed suite. Throws `InputError`.
Suite read_suite(const std::string& path_or_name);

}  // namespace bench::store
