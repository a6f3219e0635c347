#pragma once

#include <map>
#include <string>
#include <string_view>

namespace bench {

/// The files that cmake/Embedded.cmake puts in the program, by their paths in the repository.
const std::map<std::string, std::string_view>& embedded_files();

}  // namespace bench
