// Reads result files. Unknown keys are ignored, and of the known ones only those that say what a
// case is and how long it took must be there. The files of the tools in other_tools/ are read too.
#pragma once

#include <string>
#include <vector>

#include "model/result_file.hpp"

namespace bench::store {

/// Whether to fill in `ResultFile::originals`, in order to pass the results on to another file.
/// Each result then gets the file's context as its origin, unless it has one.
enum class KeepOriginals { no, yes };

/// Throws `InputError`, naming the path, for anything but a result file that this version can read.
ResultFile read_result_file(const std::string& path, KeepOriginals keep = KeepOriginals::no);

/// The same for several files, a few at once. The fault of the first bad one is thrown.
std::vector<ResultFile> read_result_files(const std::vector<std::string>& paths,
                                          KeepOriginals keep = KeepOriginals::no);

/// The same for the text of a file, which `name` stands for in errors.
ResultFile parse_result_file(const std::string& text, const std::string& name);

}  // namespace bench::store
