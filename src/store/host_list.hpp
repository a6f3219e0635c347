#pragma once

#include <string>
#include <vector>

#include "model/fleet.hpp"

namespace bench::store {

/// Reads a file with a host's name on each line. Whatever follows the name and a space is a note
/// about that host. Blank lines, lines that start with "#" and repeated names are left out. Throws
/// `InputError`, naming the path.
std::vector<ExpectedHost> read_host_list(const std::string& path);

}  // namespace bench::store
