#include "runner/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "bench/errors.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"

namespace bench::runner {
namespace {

// Holds every 64-bit integer exactly, and has digits to spare beyond a double.
using Wide = long double;

// How far rounding may move a range's ends, as a share of their size.
constexpr Wide kSlack = 1e-17L;

struct Domain {
  bool whole;
  Wide min;
  Wide max;

  [[nodiscard]] Wide number(std::string_view text) const {
    return whole ? parse_whole_number(text) : parse_number(text);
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
    if (choices.empty()) return {item};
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

}  // namespace bench::runner
