// A case's profile, as the terminal and the report both show it.
#pragma once

#include <string>

#include "model/result.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// A kernel's name without its return type, namespaces and parameters.
std::string short_kernel_name(const std::string& name);

/// The 20 longest entries and the sum of the rest, under a caption that starts with `name`. The
/// result must have a profile and timings. If the profile is empty, the caption says why.
Grid profile_table(const Result& result, const std::string& name, std::size_t longest_kernel_name);

}  // namespace bench::render
