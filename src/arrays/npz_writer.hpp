#pragma once

#include <map>
#include <string>

#include "bench/array.hpp"

namespace bench::arrays {

/// Writes what `numpy.savez` would, whole or not at all. Throws `InputError`.
void write_npz(const std::string& path,
               const std::map<std::string, const Array*, std::less<>>& arrays);

}  // namespace bench::arrays
