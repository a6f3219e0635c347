#include "cli/heat_options.hpp"

#include <fmt/core.h>

#include <cmath>

#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

constexpr std::int64_t kMostRepeats = 1000;

// Either end may be left out.
Interval parse_window(const std::string& text) {
  const std::vector<std::string> ends = split(text, ':');
  if (ends.size() != 2)
    throw InputError(fmt::format("'{}' is not FROM:TO in seconds, such as 2:7", text));
  const Interval window{ends[0].empty() ? 0 : parse_duration_or_zero(ends[0]),
                        ends[1].empty() ? INFINITY : parse_duration_or_zero(ends[1])};
  if (window.low >= window.high) throw InputError(fmt::format("{} must end after it starts", text));
  return window;
}

// A comma starts another condition only if there is an "=" after it, so "device=cpu:0,1" is one.
std::vector<logs::LogOptions::Condition> parse_conditions(const std::string& text) {
  std::vector<logs::LogOptions::Condition> conditions;
  for (const std::string& part : split(text, ',')) {
    const std::size_t sign = part.find('=');
    if (sign == 0 || (sign == part.npos && conditions.empty()))
      throw InputError(fmt::format("'{}' is not COLUMN=VALUE, such as index=0", part));
    if (sign == part.npos) {
      conditions.back().value += "," + part;
    } else {
      conditions.push_back({trim(part.substr(0, sign)), trim(part.substr(sign + 1))});
    }
  }
  return conditions;
}

}  // namespace

Options heating_options() {
  return {
      {"duration", "TIME", "How long to load each device, at most [30s]", "Heating"},
      {"settle", "TIME", "The longest wait for a steady temperature before that [30s]", "Heating"},
      {"cooldown", "TIME", "How long to record the cooling [10s]", "Heating"},
      {"interval", "TIME", "Time between samples [0.1s]", "Heating"},
      {"repeats", "N", "How many times to heat each device [1]", "Heating"},
      {"abort_at", "DEGREES", "Stop the load at this many °C", "Heating"},
      {"sensor", "NAME", "One that 'bench devices' lists, or a file of millidegrees", "Heating"}};
}

studies::HeatSettings read_heat_settings(const Arguments& arguments) {
  using Text = const std::string&;
  studies::HeatingRules rules;
  std::int64_t repeats = 1;
  with_option(arguments, "duration", [&](Text text) { rules.duration_s = parse_duration(text); });
  with_option(arguments, "interval", [&](Text text) { rules.interval_s = parse_duration(text); });
  with_option(arguments, "settle",
              [&](Text text) { rules.settle_s = parse_duration_or_zero(text); });
  with_option(arguments, "cooldown",
              [&](Text text) { rules.cooldown_s = parse_duration_or_zero(text); });
  with_option(arguments, "abort_at",
              [&](Text text) { rules.abort_at_c = parse_temperature(text); });
  with_option(arguments, "repeats",
              [&](Text text) { repeats = parse_integer(text, 1, kMostRepeats); });
  const double samples =
      (rules.duration_s + rules.cooldown_s) / rules.interval_s * static_cast<double>(repeats);
  if (samples > static_cast<double>(kMostHeatSamples)) {
    throw InputError(
        fmt::format("that is {:.0f} samples a device, and the most is {}; raise --interval",
                    samples, kMostHeatSamples));
  }
  return {rules, repeats, arguments.get("sensor"), read_sysfs_root(arguments),
          arguments.has("device")};
}

Options fitting_options() {
  return {
      {"fit", "FILE", "Fit a log, in which --sensor is the column of temperatures", "Fitting"},
      {"time", "COLUMN", "The column of times. A column is a name, or a number from 1", "Fitting"},
      {"time_format", "FORMAT", "A unit (ns, us, ms, s, min, h), or a format such as %H:%M",
       "Fitting"},
      {"where", "COLUMN=VALUE", "Read only the rows that have this value", "Fitting", true},
      {"window", "FROM:TO", "Fit only these seconds, counted from its first row", "Fitting"}};
}

logs::LogOptions read_log_options(const Arguments& arguments) {
  using Text = const std::string&;
  logs::LogOptions options{.time = arguments.get("time"),
                           .sensor = arguments.get("sensor"),
                           .needs_phases = !arguments.has("window")};
  with_option(arguments, "time_format",
              [&](Text text) { options.time_scale = logs::parse_time_format(text); });
  with_option(arguments, "where", [&](Text text) { options.where = parse_conditions(text); });
  return options;
}

std::optional<Interval> read_window(const Arguments& arguments) {
  std::optional<Interval> window;
  with_option(arguments, "window", [&](const std::string& text) { window = parse_window(text); });
  return window;
}

}  // namespace bench::cli
