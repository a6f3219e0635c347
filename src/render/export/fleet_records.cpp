#include "render/export/fleet_records.hpp"

#include "model/identity.hpp"

namespace bench::render {
namespace {

std::string name_on_device(const FleetCase& item, const std::string& id) {
  CaseSpec spec = item.spec;
  spec.device.id = id;
  return full_name(spec);
}

Value if_judged(const FleetCase& item, double figure) {
  return item.is_judged() ? Value(figure) : Value();
}

Value count_value(std::size_t count) { return static_cast<std::int64_t>(count); }

}  // namespace

Record record_of(const FleetCell& cell, const FleetDevice& device, const Fleet& fleet) {
  const FleetCase& item = fleet.cases[cell.case_index];
  return {{"host", device.host},
          {"device", device.id},
          {"case", name_on_device(item, device.id)},
          {"verdict", name_of(cell.standing)},
          {"reason", null_if_empty(cell.reason)},
          {"file", null_if_empty(cell.file)},
          {"device_name", null_if_empty(device.model)},
          {"ratio", or_empty(cell.ratio)},
          {"best_s", or_empty(cell.best_s)},
          {"typical_s", if_judged(item, item.typical_s)},
          {"median_ratio", or_empty(cell.median_ratio)},
          {"median_s", or_empty(cell.median_s)},
          {"peers", count_value(item.peers)}};
}

Record record_of(const FleetFailure& failure, const Fleet& fleet) {
  const std::optional<std::size_t>& index = failure.case_index;
  return {{"host", null_if_empty(failure.host)},
          {"device", null_if_empty(failure.device)},
          {"case", index ? Value(name_on_device(fleet.cases[*index], failure.device)) : Value()},
          {"verdict", name_of(failure.kind)},
          {"reason", null_if_empty(failure.reason)},
          {"file", null_if_empty(failure.file)}};
}

Record record_of(const FleetDevice& device, const Fleet& fleet) {
  const FleetCell& worst = device.worst();
  return {{"host", device.host},
          {"device", device.id},
          {"device_name", null_if_empty(device.model)},
          {"verdict", name_of(worst.standing)},
          {"case", name_on_device(fleet.cases[worst.case_index], device.id)},
          {"ratio", or_empty(worst.ratio)}};
}

Record record_of(const FleetCase& item) {
  return {{"case", full_name(item.spec)},
          {"device_name", null_if_empty(item.model)},
          {"peers", count_value(item.peers)},
          {"typical_s", if_judged(item, item.typical_s)},
          {"scatter", if_judged(item, item.scatter)}};
}

}  // namespace bench::render
