// Lists of files in one option, where a comma may also be part of a name.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

/// A relative path as it is taken from `folder`. With no folder, the path stays as it is.
std::string path_from(const std::string& folder, const std::string& path);

/// Splits at each comma, unless that would break up an item for which `exists` is true.
std::vector<std::string> split_unless(const std::string& list,
                                      const std::function<bool(const std::string&)>& exists);

/// The same for a list of paths. Those that are relative are taken from `folder`, if it is given.
std::vector<std::string> split_paths(const std::string& list, const std::string& folder = "");

}  // namespace bench
