#include "render/table/listing.hpp"

#include <fmt/core.h>

#include "render/table/pages.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

Grid sensor_table(const std::vector<SensorInfo>& sensors) {
  Grid grid{
      {label_column("sensor"), {"measures"}, {"used for"}, prose_column("source"), {"now", true}},
      {}};
  for (const SensorInfo& sensor : sensors) {
    grid.rows.push_back(
        {sensor.name, sensor.measures, sensor.device,
         sensor.reason.empty() ? sensor.source : "missing",
         sensor.temperature_c ? fmt::format("{:.1f} °C", *sensor.temperature_c) : ""});
  }
  grid.drop_empty_columns();
  return grid;
}

Grid ceiling_table(const std::vector<DeviceInfo>& devices) {
  // In the order of the enumeration. One without a unit is a time.
  constexpr std::array<std::pair<const char*, const char*>, kNames<Ceiling>.size()> kRows{
      {{"memory copy", "B/s"},
       {"memory read", "B/s"},
       {"fp64", "FLOP/s"},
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
  Grid grid{{label_column("device"), label_column("ceiling"), {"measured", true}}, {}};
  for (const DeviceInfo& device : devices) {
    if (!device.ceilings) continue;
    for (std::size_t i = 0; i < kRows.size(); ++i) {
      const auto [title, unit] = kRows[i];
      const std::optional<double> value = (*device.ceilings)[static_cast<Ceiling>(i)];
      if (!value && device.kind == DeviceKind::cpu) continue;  // Most apply only to GPUs.
      grid.rows.push_back({device.id, title,
                           !value            ? "unknown"
                           : unit != nullptr ? format_scaled(*value, unit)
                                             : format_duration(*value)});
    }
  }
  return grid;
}

Grid working_set_table(const std::vector<DeviceInfo>& devices) {
  Grid grid{{label_column("device"),
             label_column("working set", true),
             {"read", true},
             {"latency", true}},
            {}};
  for (const DeviceInfo& device : devices) {
    if (!device.ceilings) continue;
    for (const WorkingSet& set : device.ceilings->working_sets) {
      grid.rows.push_back(
          {device.id, format_scaled(static_cast<double>(set.bytes), "B"),
           set.read_bytes_per_s ? format_scaled(*set.read_bytes_per_s, "B/s") : kNoValue,
           set.latency_s ? format_duration(*set.latency_s) : kNoValue});
    }
  }
  return grid;
}

}  // namespace

std::string device_kinds(const Description& workload) {
  std::vector<std::string> names;
  names.reserve(workload.devices.size());
  for (const DeviceKind kind : workload.devices) names.push_back(name_of(kind));
  return join(names, " ");
}

std::string device_details(const DeviceInfo& device, const std::string& simd) {
  if (device.kind == DeviceKind::cpu)
    return format_count(device.usable_threads, "thread") + ", " + simd;
  return fmt::format("{} SMs, {}", device.multiprocessors, device.driver);
}

Page page_of(const WorkloadList& list) {
  Grid grid{{label_column("workload"), {"devices"}, prose_column("summary")}, {}};
  for (const Description& workload : list.workloads)
    grid.rows.push_back({workload.name, device_kinds(workload), workload.summary});
  return {{std::move(grid)}};
}

Page page_of(const DeviceList& list) {
  const auto size = [](std::int64_t bytes) {
    return bytes > 0 ? format_scaled(static_cast<double>(bytes), "B") : "";
  };
  Grid grid{{label_column("device"),
             prose_column("name"),
             {"memory", true},
             {"cache", true},
             prose_column("details")},
            {}};
  for (const DeviceInfo& device : list.devices)
    grid.rows.push_back({device.id, device.name, size(device.memory_bytes),
                         size(device.cache_bytes), device_details(device, list.simd)});
  std::vector<std::string> reasons;
  for (const SensorInfo& sensor : one_for_each_reason(list.sensors))
    reasons.push_back(sensor.name + ": " + sensor.reason);
  Page page;
  page.add_table(std::move(grid));
  page.add_table(ceiling_table(list.devices));
  page.add_table(working_set_table(list.devices));
  page.add_table(sensor_table(list.sensors));
  page.add_text(std::move(reasons));
  return page;
}

}  // namespace bench::render
