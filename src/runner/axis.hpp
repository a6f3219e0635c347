// The lists and ranges that sweep a parameter.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bench/parameters.hpp"

namespace bench::runner {

inline constexpr std::int64_t kMostCases = 100'000;

/// The values of `text` in order, without repeats: "64", "64,128", "256:1024:256", "16:4096:x2" or
/// a mix. Choices also take "all". Throws `InputError`, which starts with the parameter's flag.
std::vector<Value> parse_axis(const Parameter& parameter, std::string_view text);

}  // namespace bench::runner
