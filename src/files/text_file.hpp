#pragma once

#include <string>

namespace bench {

/// All of a user's text file, as UTF-8 with no byte order mark. Throws `InputError`, naming the
/// path, if it cannot be read, is empty or is not text.
std::string read_text_file(const std::string& path);

}  // namespace bench
