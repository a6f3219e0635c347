#include "render/export/json_objects.hpp"

#include <array>

#include "store/field_writer.hpp"

namespace bench::render {
namespace {

Json parameter_object(const Parameter& parameter) {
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

Json workload_objects(const WorkloadList& list) {
  Json items = Json::array();
  for (const Description& workload : list.workloads) {
    Json parameters = Json::array();
    for (const Parameter& parameter : workload.parameters)
      parameters.push_back(parameter_object(parameter));
    items.push_back({{"name", workload.name},
                     {"summary", workload.summary},
                     {"impls", store::json_of(workload.impls)},
                     {"devices", store::json_of(workload.devices)},
                     {"parameters", parameters}});
  }
  return items;
}

Json device_objects(const DeviceList& list) {
  Json items = Json::array();
  for (const DeviceInfo& device : list.devices) {
    items.push_back(store::json_of(device));
    if (device.kind == DeviceKind::cpu) items.back()["simd"] = list.simd;
  }
  return items;
}

}  // namespace bench::render
