// Values as users type them. Everything here throws `InputError` with the cause.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bench/parameters.hpp"

namespace bench::runner {

inline constexpr std::int64_t kMostCases = 100'000;

/// The values of `text` in order, without repeats: "64", "64,128", "256:1024:256", "16:4096:x2" or
/// a mix. Choices also take "all". Errors start with the parameter's flag.
std::vector<Value> parse_axis(const Parameter& parameter, std::string_view text);

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max);

/// Seconds, above zero: "250us", "1.5ms", "3s" or "3".
double parse_duration(std::string_view text);

/// The same, or zero.
double parse_duration_or_zero(std::string_view text);

/// Degrees Celsius that a chip may have: "65", "65C" or "65°C".
double parse_temperature(std::string_view text);

/// A fraction between 0 and 1, from "2%".
double parse_percentage(std::string_view text);

}  // namespace bench::runner
