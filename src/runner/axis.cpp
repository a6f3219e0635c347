#include "runner/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "bench/errors.hpp"
#include "model/heat.hpp"
#include "text/text.hpp"

namespace bench::runner {
namespace {

// Holds every 64-bit integer exactly, and has digits to spare beyond a double.
using Wide = long double;

// How far rounding may move a range's ends, as a share of their size.
constexpr Wide kSlack = 1e-17L;

Wide parse_number(std::string_view text) {
  if (text.empty()) throw InputError("a number is missing");
  const char* end = text.data() + text.size();
  Wide value = 0;
  const auto parsed = std::from_chars(text.data() + (text[0] == '+' ? 1 : 0), end, value);
  if (parsed.ec == std::errc::result_out_of_range) {
    throw InputError(fmt::format("{} is out of range", text));
  }
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value)) {
    throw InputError(fmt::format("'{}' is not a number", text));
  }
  return value;
}

struct Domain {
  bool whole;
  Wide min;
  Wide max;

  [[nodiscard]] Wide number(std::string_view text) const {
    const Wide value = parse_number(text);
    if (whole && value != std::floor(value)) {
      throw InputError(fmt::format("{} is not a whole number", text));
    }
    return value;
  }

  [[nodiscard]] Wide member(std::string_view text) const {
    const Wide value = number(text);
    // A real's limits are doubles, so it is compared as one.
    const Wide compared = whole ? value : static_cast<double>(value);
    if (compared < min || compared > max) {
      throw InputError(fmt::format("{} is out of range; it must be from {} to {}", text,
                                   to_string(stored(min)), to_string(stored(max))));
    }
    return value;
  }

  // A real is rounded to 15 digits, so that a step of a range equals the same decimal typed out.
  [[nodiscard]] Value stored(Wide value) const {
    if (whole) return static_cast<std::int64_t>(std::llround(value));
    const std::string digits = fmt::format("{:.15g}", static_cast<double>(value));
    double rounded = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), rounded);
    return rounded + 0.0;  // Which turns -0 into 0.
  }
};

std::int64_t count_points(Wide steps, const std::string& range) {
  const Wide points = std::floor(steps) + 1;
  if (points > kMostCases) {
    throw InputError(fmt::format("{} has more than {} values, the most cases that a run may have",
                                 range, kMostCases));
  }
  return static_cast<std::int64_t>(points);
}

std::vector<Wide> expand_range(const Domain& domain, const std::string& range) {
  const std::vector<std::string> parts = split(range, ':');
  if (parts.size() == 1) return {domain.member(range)};
  if (parts.size() > 3 || (parts.size() == 2 && !domain.whole)) {
    throw InputError(fmt::format("'{}' is not FIRST:LAST:STEP or FIRST:LAST:xFACTOR", range));
  }
  const Wide first = domain.member(parts[0]);
  const Wide last = domain.member(parts[1]);
  if (first > last) throw InputError(fmt::format("the range {} runs backwards", range));

  std::vector<Wide> values;
  if (parts.size() == 3 && parts[2].starts_with('x')) {
    const Wide factor = parse_number(std::string_view(parts[2]).substr(1));
    if (factor <= 1 || first <= 0) {
      throw InputError(fmt::format("{} must start above 0, with a factor above 1", range));
    }
    const std::int64_t points =
        count_points(std::log(last / first * (1 + 100 * kSlack)) / std::log(factor), range);
    for (std::int64_t i = 0; i < points; ++i) values.push_back(first * std::pow(factor, i));
    return values;
  }
  const Wide step = parts.size() == 3 ? domain.number(parts[2]) : 1;
  if (step <= 0) throw InputError(fmt::format("the step of {} must be above 0", range));
  const Wide slack =
      domain.whole ? 0 : std::min(kSlack * (std::abs(first) + std::abs(last)), step / 2);
  const std::int64_t points = count_points((last - first + slack) / step, range);
  for (std::int64_t i = 0; i < points; ++i) {
    const Wide value = first + step * static_cast<Wide>(i);
    values.push_back(i > 0 && std::abs(value) <= slack ? 0 : value);
  }
  return values;
}

std::vector<Value> expand_item(const Parameter& parameter, const std::string& item) {
  const std::vector<std::string>& choices = parameter.choices;
  if (parameter.kind == Parameter::Kind::choice) {
    if (item == "all") return {choices.begin(), choices.end()};
    if (std::find(choices.begin(), choices.end(), item) != choices.end()) return {item};
    throw InputError(fmt::format("unknown value '{}'; {}", item, suggest(item, choices)));
  }
  const Domain domain{parameter.kind == Parameter::Kind::integer, parameter.min, parameter.max};
  std::vector<Value> values;
  for (const Wide value : expand_range(domain, item)) values.push_back(domain.stored(value));
  return values;
}

}  // namespace

std::vector<Value> parse_axis(const Parameter& parameter, std::string_view text) {
  if (parameter.kind == Parameter::Kind::flag) return {text == "true"};
  if (parameter.is_text()) return {std::string(text)};
  try {
    std::vector<Value> values;
    std::set<Value> seen;
    std::int64_t count = 0;
    for (const std::string& item : split(text, ',')) {
      for (const Value& value : expand_item(parameter, item)) {
        if (++count > kMostCases) throw InputError(fmt::format("more than {} values", kMostCases));
        if (seen.insert(value).second) values.push_back(value);
      }
    }
    return values;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag_name(parameter.name), error.what()));
  }
}

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max) {
  const Domain domain{true, static_cast<Wide>(min), static_cast<Wide>(max)};
  return static_cast<std::int64_t>(domain.member(text));
}

double parse_duration(std::string_view text) {
  constexpr double kLongestS = 1e7;
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789.+-eE"), text.size());
  const std::string unit = trim(text.substr(unit_at));
  const Wide scale = unit == "us" || unit == "µs" ? 1e-6L : unit == "ms" ? 1e-3L : 1;
  if (unit_at == 0 || (scale == 1 && !unit.empty() && unit != "s")) {
    throw InputError(fmt::format("'{}' is not a duration such as 500us, 1.5ms or 3s", text));
  }
  const auto seconds = static_cast<double>(parse_number(text.substr(0, unit_at)) * scale);
  if (seconds <= 0 || seconds > kLongestS) {
    throw InputError(fmt::format("{} is out of range; it must be above 0 and at most 1e7 s", text));
  }
  return seconds;
}

double parse_duration_or_zero(std::string_view text) {
  const std::string_view unit = text.substr(std::min(text.find_first_not_of("0."), text.size()));
  const bool zero =
      text.starts_with('0') && (unit.empty() || unit == "s" || unit == "ms" || unit == "us");
  return zero ? 0 : parse_duration(text);
}

double parse_temperature(std::string_view text) {
  for (const std::string_view unit : {"C", "°"}) {
    if (text.ends_with(unit)) text.remove_suffix(unit.size());
  }
  const auto degrees = static_cast<double>(parse_number(trim(text)));
  if (!is_plausible_temperature(degrees))
    throw InputError(fmt::format("{} is out of range; it must be from -40 to 150 °C", text));
  return degrees;
}

double parse_percentage(std::string_view text) {
  // A bare 0.5 could mean half, or half a percent.
  const Wide percent = text.ends_with('%') ? parse_number(text.substr(0, text.size() - 1)) : 0;
  if (percent <= 0 || percent >= 100) {
    throw InputError(fmt::format("'{}' is not a percentage between 0% and 100%, such as 2%", text));
  }
  return static_cast<double>(percent / 100);
}

}  // namespace bench::runner
