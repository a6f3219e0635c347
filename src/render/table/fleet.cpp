#include "render/table/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/case_labels.hpp"
#include "analysis/fleet.hpp"
#include "render/table/pages.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

// For each device that has cases of this standing, the worst of them. The worst device is first.
std::vector<analysis::DeviceCell> worst_of_each_device(const Fleet& fleet, Standing standing) {
  std::set<const FleetDevice*> seen;
  std::vector<analysis::DeviceCell> firsts;
  for (const analysis::DeviceCell& each : analysis::worst_cells(fleet, {standing})) {
    if (seen.insert(each.first).second) firsts.push_back(each);
  }
  return firsts;
}

// A row for each device that is an outlier, the worst first.
Grid outlier_table(const Fleet& fleet) {
  const std::vector<std::string> names = case_names(fleet);
  Column change{"change", true, Column::Role::verdict};
  std::vector<Row> rows;
  for (const auto& [device, cell] : worst_of_each_device(fleet, Standing::slower)) {
    rows.push_back({device->host, device->id,
                    fmt::format("{} of {}", device->count(Standing::slower), device->cells.size()),
                    names[cell->case_index], format_duration(*cell->best_s),
                    format_duration(fleet.cases[cell->case_index].typical_s),
                    format_change(*cell->ratio)});
    change.tones.push_back(Tone::bad);
  }
  return {{label_column("host"),
           label_column("device"),
           {"slow cases", true},
           {"worst case", false, Column::Role::name},
           {"best", true},
           {"typical", true},
           change},
          std::move(rows)};
}

// A row for each case that was judged, with its slowest device.
Grid typical_table(const Fleet& fleet) {
  std::vector<analysis::DeviceCell> slowest(fleet.cases.size());
  std::set<std::string> models;
  for (const FleetDevice& device : fleet.devices) {
    models.insert(device.model);
    for (const FleetCell& cell : device.cells) {
      analysis::DeviceCell& held = slowest[cell.case_index];
      if (held.second == nullptr || cell.ratio > held.second->ratio) held = {&device, &cell};
    }
  }
  const std::vector<std::string> names = case_names(fleet);
  Grid grid{{{"case", false, Column::Role::name},
             {"model", false, Column::Role::parameter},
             {"devices", true},
             {"typical", true},
             {"scatter", true},
             {"slowest"},
             {"change", true}},
            {}};
  for (std::size_t i = 0; i < fleet.cases.size(); ++i) {
    const FleetCase& item = fleet.cases[i];
    if (!item.is_judged()) continue;
    const auto [device, cell] = slowest[i];
    grid.rows.push_back({names[i], models.size() > 1 ? item.model : "", std::to_string(item.peers),
                         format_duration(item.typical_s), "±" + format_percent(item.scatter),
                         device_label(*device), format_change(*cell->ratio)});
  }
  grid.drop_empty_columns();
  return grid;
}

// The hosts that fail the fleet, the worst first.
std::vector<std::string> hosts_at_fault(const Fleet& fleet) {
  std::vector<std::string> hosts;
  std::set<std::string> seen{""};  // The failure of a merged file names no host.
  for (const FleetFailure& failure : fleet.failures) {
    if (seen.insert(failure.host).second) hosts.push_back(failure.host);
  }
  for (const auto& [device, cell] : analysis::worst_cells(fleet, {Standing::slower})) {
    if (seen.insert(device->host).second) hosts.push_back(device->host);
  }
  return hosts;
}

}  // namespace

std::vector<std::string> case_names(const Fleet& fleet) {
  return analysis::short_names(analysis::specs_of(fleet.cases));
}

std::string device_label(const FleetDevice& device) {
  return device.id == name_of(DeviceKind::cpu) ? device.host : device.host + " " + device.id;
}

Grid failure_table(const Fleet& fleet) {
  const std::vector<std::string> names = case_names(fleet);
  Grid grid{{label_column("host"),
             label_column("device"),
             {"failure", false, Column::Role::verdict},
             prose_column("reason")},
            {}};
  for (auto first = fleet.failures.begin(); first != fleet.failures.end();) {
    const auto end = std::find_if(first + 1, fleet.failures.end(), [&](const FleetFailure& next) {
      return !first->case_index || !next.case_index || next.host != first->host ||
             next.device != first->device;
    });
    std::string subject = first->kind == FailureKind::incomplete ? first->file : "";
    if (first->case_index) subject = names[*first->case_index];
    if (end - first > 1) subject += fmt::format(", and {} more", end - first - 1);
    grid.rows.push_back({first->host, first->device, name_of(first->kind),
                         (subject.empty() ? "" : subject + ": ") + first->reason});
    grid.columns[2].tones.push_back(Tone::bad);
    first = end;
  }
  grid.drop_empty_columns();
  return grid;
}

std::vector<std::string> fleet_remarks(const Fleet& fleet) {
  const std::vector<std::string> names = case_names(fleet);
  std::vector<std::string> remarks;
  const auto remark = [&](Standing standing, const std::string& meaning) {
    std::vector<std::string> devices;
    for (const auto& [device, cell] : worst_of_each_device(fleet, standing)) {
      const std::size_t count = device->count(standing);
      const std::optional<double> ratio =
          standing == Standing::unsteady ? cell->median_ratio : cell->ratio;
      const std::string cases = count > 1 ? format_count(count, "case") : names[cell->case_index];
      const std::string size = ratio ? (count > 1 ? ", up to " : ", ") + format_change(*ratio) : "";
      devices.push_back(fmt::format("{} ({}{})", device_label(*device), cases, size));
    }
    if (!devices.empty()) remarks.push_back(meaning + ": " + name_some(devices) + ".");
  };
  remark(Standing::missing, "Missing, though most hosts with that model of device have a result");
  remark(Standing::inconclusive,
         "Inconclusive, since the slowdown is within the noise of the fleet");
  remark(Standing::unsteady, "Unsteady, with a typical best time but a slow median");
  remark(Standing::faster, "Faster than the rest");
  remark(Standing::not_judged,
         fmt::format("Not judged, since fewer than {} devices of the model ran the same case",
                     kFewestPeers));
  return remarks;
}

std::string fleet_conclusion(const Fleet& fleet) {
  const std::vector<std::string> faulty = hosts_at_fault(fleet);
  const std::string hosts = format_count(
      fleet.hosts + std::ranges::count(fleet.failures, FailureKind::absent, &FleetFailure::kind),
      "host");
  std::string text = fleet.passes() ? "Passed: " : "FAILED: ";
  text += faulty.empty() ? "nothing slow or faulty was found on " + hosts
                         : fmt::format("{} of {} {} slow or faulty", faulty.size(), hosts,
                                       faulty.size() == 1 ? "is" : "are");
  text += ", at a tolerance of " + format_percent(fleet.rules.tolerance);
  text += faulty.empty() ? "." : ": " + name_some(faulty) + ".";
  const auto has_doubt = [](const FleetDevice& device) {
    return std::ranges::any_of(kDoubts, [&](Standing doubt) { return device.count(doubt) > 0; });
  };
  if (const auto doubts = std::ranges::count_if(fleet.devices, has_doubt); doubts > 0)
    text += " There are doubts about " + format_count(doubts, "device") + ".";
  if (!fleet.unreadable.empty())
    text += " " + format_count(fleet.unreadable.size(), "file") + " could not be read.";
  if (std::ranges::count(fleet.failures, "", &FleetFailure::host) > 0)
    text += " A merged file is incomplete.";
  return text;
}

Page page_of(const Fleet& fleet) {
  std::vector<std::string> warnings = fleet.warnings;
  warnings.insert(warnings.end(), fleet.unreadable.begin(), fleet.unreadable.end());
  for (std::string& warning : warnings) warning.insert(0, "Warning: ");
  Page page;
  page.add_table(failure_table(fleet));
  page.add_table(outlier_table(fleet));
  page.add_table(typical_table(fleet));
  page.add_text(fleet_remarks(fleet));
  page.add_text(std::move(warnings), /*also_on_standard_error=*/true);
  page.add_text({fleet_conclusion(fleet)});
  return page;
}

}  // namespace bench::render
