// What `bench health` concludes about each device, and the record of its load.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "json/fields.hpp"
#include "text/names.hpp"

namespace bench {

enum class Condition { well, unwell, not_checked };

template <>
inline constexpr std::array kNames<Condition>{"well", "unwell", "not-checked"};

/// The answer to one question about a device.
struct HealthCheck {
  /// Such as "ecc". It is text because a later release may save checks that this one lacks.
  std::string name;
  Condition condition = Condition::not_checked;
  std::string message;  ///< For people: what was seen, or why nothing could be.

  void list_fields(auto& field) {
    field("check", name, kRequired);
    field("condition", condition, kRequired);
    field("message", message);
  }
};

/// A stretch of time under load. What no sensor told is empty.
struct LoadInterval {
  double start_s = 0;  ///< Counted from the start of the load.
  double length_s = 0;
  double runs = 0;
  std::optional<double> clock_hz{};       ///< The lowest.
  std::optional<double> temperature_c{};  ///< The highest.
  std::optional<double> power_w{};        ///< The highest.
  bool power_capped = false;

  void list_fields(auto& field) {
    field("start_s", start_s);
    field("length_s", length_s);
    field("runs", runs);
    field("clock_hz", clock_hz);
    field("temperature_c", temperature_c, kSigned);
    field("power_w", power_w);
    field("power_capped", power_capped);
  }
};

struct DeviceHealth {
  std::string host;  ///< A merged file has the devices of several.
  std::string id;
  std::string name;

  /// The device bore its load for the whole of the time.
  bool complete = false;

  std::vector<HealthCheck> checks{};
  std::vector<LoadInterval> load{};

  /// The checks that found it unwell.
  [[nodiscard]] std::vector<HealthCheck> findings() const {
    std::vector<HealthCheck> found;
    std::ranges::copy_if(checks, std::back_inserter(found), [](const HealthCheck& check) {
      return check.condition == Condition::unwell;
    });
    return found;
  }

  void list_fields(auto& field) {
    field("id", id, kRequired);
    field("name", name);
    field("host", host);
    field("complete", complete);
    field.computed("findings", [&] { return findings(); });
    field("checks", checks);
    field("load", load);
  }
};

struct Health {
  std::vector<DeviceHealth> devices;

  /// Empty if nothing was found, but some device did not complete its load.
  [[nodiscard]] std::optional<bool> healthy() const {
    const auto is_unwell = [](const DeviceHealth& device) { return !device.findings().empty(); };
    if (std::ranges::any_of(devices, is_unwell)) return false;
    if (devices.empty() || !std::ranges::all_of(devices, &DeviceHealth::complete)) return {};
    return true;
  }
};

}  // namespace bench
