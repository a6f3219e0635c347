#pragma once

#include <map>
#include <string>

#include "bench/array.hpp"

namespace bench::arrays {

/// Writes the arrays in the format of `numpy.savez`. The file is written completely or not at all.
/// Throws `InputError`.
void write_npz(const std::string& path,
               const std::map<std::string, const Array*, std::less<>>& arrays);

}  // namespace bench::arrays
