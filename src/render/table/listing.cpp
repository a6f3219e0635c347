#include "render/table/listing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "json/writer.hpp"
#include "store/field_writer.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

std::string json_text(const char* key, const Json& items, Format format) {
  if (format == Format::json) return pretty({{key, items}});
  std::string lines;
  for (const Json& item : items) lines += compact(item) + "\n";
  return lines;
}

bool is_json(Format format) { return format == Format::json || format == Format::jsonl; }

template <class Enum>
std::vector<std::string> names(const std::vector<Enum>& values) {
  std::vector<std::string> words;
  words.reserve(values.size());
  for (const Enum value : values) words.push_back(name_of(value));
  return words;
}

Json json_of(const Parameter& parameter) {
  constexpr std::array kKinds{"integer", "real", "choice", "text", "flag", "file"};
  Json json{{"name", parameter.name},
            {"type", kKinds.at(static_cast<std::size_t>(parameter.kind))},
            {"default", parameter.default_value.empty() ? Json() : Json(parameter.default_value)},
            {"help", parameter.help}};
  if (parameter.kind == Parameter::Kind::choice) json["choices"] = parameter.choices;
  if (parameter.kind == Parameter::Kind::integer || parameter.kind == Parameter::Kind::real) {
    json["min"] = parameter.min;
    json["max"] = parameter.max;
  }
  return json;
}

std::string sensor_table(const std::vector<SensorInfo>& sensors, Format format) {
  Grid grid{{{"sensor"}, {"measures"}, {"used for"}, {"source"}, {"now", true}}, {}};
  for (const SensorInfo& sensor : sensors) {
    grid.rows.push_back(
        {sensor.name, sensor.measures, sensor.device,
         sensor.reason.empty() ? sensor.source : "missing",
         sensor.temperature_c ? fmt::format("{:.1f} °C", *sensor.temperature_c) : ""});
  }
  std::string reasons;
  for (const SensorInfo& sensor : one_for_each_reason(sensors))
    reasons += paragraph(sensor.name + ": " + sensor.reason, format == Format::markdown);
  grid.drop_empty_columns();
  return "\n" + render(grid, format) + (reasons.empty() ? "" : "\n" + reasons);
}

std::string ceiling_table(const std::vector<DeviceInfo>& devices, Format format) {
  // In the order of the enumeration. One without a unit is a time.
  constexpr std::array<std::pair<const char*, const char*>, kNames<Ceiling>.size()> kRows{
      {{"memory copy", "B/s"},
       {"memory read", "B/s"},
       {"fp32", "FLOP/s"},
       {"tf32", "FLOP/s"},
       {"bf16", "FLOP/s"},
       {"launch and wait", nullptr},
       {"launch, queued", nullptr},
       {"launch, in a graph", nullptr},
       {"upload, pinned", "B/s"},
       {"download, pinned", "B/s"},
       {"upload, pageable", "B/s"},
       {"download, pageable", "B/s"}}};
  Grid grid{{{"device"}, {"ceiling"}, {"measured", true}}, {}};
  for (const DeviceInfo& device : devices) {
    if (!device.ceilings) continue;
    for (std::size_t i = 0; i < kRows.size(); ++i) {
      const auto [title, unit] = kRows[i];
      const std::optional<double> value = (*device.ceilings)[static_cast<Ceiling>(i)];
      if (!value && device.kind == DeviceKind::cpu) continue;  // Most are not a CPU's to have.
      grid.rows.push_back({device.id, title,
                           !value            ? "unknown"
                           : unit != nullptr ? format_scaled(*value, unit)
                                             : format_duration(*value)});
    }
  }
  return grid.rows.empty() ? "" : "\n" + render(grid, format);
}

void add_ceiling_columns(const std::vector<DeviceInfo>& devices, Grid& grid) {
  if (std::ranges::none_of(devices, [](const auto& device) { return device.ceilings.has_value(); }))
    return;
  for (const std::string& key : names_of<Ceiling>()) {
    grid.columns.push_back({key});
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const Ceilings ceilings = devices[i].ceilings.value_or(Ceilings());
      grid.rows[i].push_back(to_string(or_empty(ceilings[from_name<Ceiling>(key)])));
    }
  }
}

}  // namespace

std::string list_workloads(const std::vector<Description>& workloads, Format format) {
  Json items = Json::array();
  Grid grid{{{"workload"}, {"devices"}, {"summary"}}, {}};
  for (const Description& workload : workloads) {
    Json parameters = Json::array();
    for (const Parameter& parameter : workload.parameters) parameters.push_back(json_of(parameter));
    items.push_back({{"name", workload.name},
                     {"summary", workload.summary},
                     {"impls", names(workload.impls)},
                     {"devices", names(workload.devices)},
                     {"parameters", parameters}});
    grid.rows.push_back({workload.name, join(names(workload.devices), " "), workload.summary});
  }
  return is_json(format) ? json_text("workloads", items, format) : render(grid, format);
}

std::string list_devices(const std::vector<DeviceInfo>& devices,
                         const std::vector<SensorInfo>& sensors, const std::string& simd,
                         Format format) {
  const auto size = [&](std::int64_t bytes) -> std::string {
    if (bytes == 0) return "";
    return format == Format::csv ? std::to_string(bytes)
                                 : format_scaled(static_cast<double>(bytes), "B");
  };
  Json items = Json::array();
  Grid grid{{{"device"}, {"name"}, {"memory", true}, {"cache", true}, {"details"}}, {}};
  for (const DeviceInfo& device : devices) {
    const bool cpu = device.kind == DeviceKind::cpu;
    items.push_back(store::json_of(device));
    if (cpu) items.back()["simd"] = simd;
    grid.rows.push_back({device.id, device.name, size(device.memory_bytes),
                         size(device.cache_bytes),
                         cpu ? fmt::format("{} thread{}, {}", device.usable_threads,
                                           device.usable_threads == 1 ? "" : "s", simd)
                             : fmt::format("{} SMs, {}", device.multiprocessors, device.driver)});
  }
  if (format == Format::json)
    return pretty({{"devices", items}, {"sensors", store::json_of(sensors)}});
  if (format == Format::jsonl) return json_text("devices", items, format);
  if (format != Format::csv)
    return render(grid, format) + ceiling_table(devices, format) + sensor_table(sensors, format);
  add_ceiling_columns(devices, grid);
  return render(grid, format);
}

}  // namespace bench::render
