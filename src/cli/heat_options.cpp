#include "cli/heat_options.hpp"

#include <fmt/core.h>

#include "text/parse.hpp"

namespace bench::cli {
namespace {

constexpr double kMostHeatSamples = 1e6;
constexpr std::int64_t kMostRepeats = 1000;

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
  if (samples > kMostHeatSamples) {
    throw InputError(
        fmt::format("that is {:.0f} samples a device, and the most is {:.0f}; raise --interval",
                    samples, kMostHeatSamples));
  }
  return {rules, repeats, arguments.get("sensor"), read_sysfs_root(arguments),
          arguments.has("device")};
}

}  // namespace bench::cli
