#include "io/listing.hpp"

#include <fmt/core.h>

#include "io/result_json.hpp"

namespace bench::io {
namespace {

std::string json_text(const char* key, const Json& items, Format format) {
  if (format == Format::json) return pretty({{key, items}}) + "\n";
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

std::string list_devices(const std::vector<DeviceInfo>& devices, const std::string& simd,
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
    items.push_back(json_of(device));
    if (cpu) items.back()["simd"] = simd;
    grid.rows.push_back({device.id, device.name, size(device.memory_bytes),
                         size(device.cache_bytes),
                         cpu ? fmt::format("{} thread{}, {}", device.usable_threads,
                                           device.usable_threads == 1 ? "" : "s", simd)
                             : fmt::format("{} SMs, {}", device.multiprocessors, device.driver)});
  }
  return is_json(format) ? json_text("devices", items, format) : render(grid, format);
}

}  // namespace bench::io
