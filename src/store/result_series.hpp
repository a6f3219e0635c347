// Reads many result files, such as a folder with one for each commit.
#pragma once

#include <string>
#include <vector>

#include "model/result_file.hpp"

namespace bench::store {

struct ResultSeries {
  /// The oldest first. Their times have a summary, but may lack their samples.
  std::vector<ResultFile> files;
  std::vector<std::string> warnings;
  std::vector<std::string> faults;  ///< For each file that is left out, its name and why.
};

bool is_folder(const std::string& path);

/// Reads files in the order given. A folder stands for the ".json" files in it, in the order of
/// their dates and then of their names, and those that cannot be read are left out with a warning.
/// Throws `InputError` for a named file that cannot be read, and for a folder without results.
ResultSeries read_result_series(const std::vector<std::string>& paths);

struct ResultSet {
  std::vector<ResultFile> files;    ///< Their times may lack their samples.
  std::vector<std::string> faults;  ///< For each file that cannot be read, its name and why.
};

/// The same paths, with the ".json" files in each folder in its place, by name. Throws `InputError`
/// for a folder that has none.
std::vector<std::string> with_folders_opened(const std::vector<std::string>& paths);

/// Reads every one of the files that can be read.
ResultSet read_result_set(const std::vector<std::string>& paths);

}  // namespace bench::store
