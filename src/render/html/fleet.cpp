// A fleet, model by model: a map with a square for each device, and a grid of devices and cases.
#include "render/table/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "model/hosts.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

// How a standing is drawn. It has a sign as well as a colour.
struct StandingLook {
  const char* style;
  const char* sign;
  const char* meaning;
};

StandingLook look_of(Standing standing) {
  constexpr std::array<StandingLook, kNames<Standing>.size()> kLooks{
      {{"alarm", "×", "failed or unwell"},
       {"alarm", "!", "slower"},
       {"b1", "–", "missing"},
       {"b1", "?", "inconclusive"},
       {"b1", "~", "unsteady"},
       {"a2", "^", "faster"},
       {"calm", "", "typical"},
       {"calm", "·", "not judged"}}};
  return kLooks.at(static_cast<std::size_t>(standing));
}

// The devices of one model, the worst first, and the cases that they ran.
struct ModelGrid {
  std::string model;
  std::vector<const FleetDevice*> devices{};
  std::vector<std::size_t> cases{};
};

// The model with the worst device comes first.
std::vector<ModelGrid> grids_of(const Fleet& fleet) {
  std::vector<ModelGrid> grids;
  for (const FleetDevice& device : fleet.devices) {
    auto grid = std::ranges::find(grids, device.model, &ModelGrid::model);
    if (grid == grids.end()) grid = grids.insert(grid, {device.model});
    grid->devices.push_back(&device);
  }
  for (std::size_t i = 0; i < fleet.cases.size(); ++i)
    std::ranges::find(grids, fleet.cases[i].model, &ModelGrid::model)->cases.push_back(i);
  return grids;
}

std::string text_in_grid(const FleetCell& cell) {
  if (cell.standing == Standing::not_judged && cell.best_s) return format_duration(*cell.best_s);
  if (!cell.ratio) return name_of(cell.standing);
  const std::string sign = look_of(cell.standing).sign;
  const double percent = std::round(100 * (*cell.ratio - 1));
  return (sign.empty() ? "" : sign + " ") +
         (percent == 0 ? "0%" : fmt::format("{:+.0f}%", percent));
}

Markup grid_cell(const FleetCell* cell) {
  if (cell == nullptr) return tag("td");
  std::string opening = fmt::format("td class='right {}'", look_of(cell->standing).style);
  // A large fleet has tens of thousands of typical cells, which would double the size of the page.
  if (cell->standing == Standing::failed) {
    opening += attribute("title", cell->reason);
  } else if (cell->ratio && cell->standing != Standing::typical) {
    opening += attribute(
        "title", fmt::format("{}: best {}, median {} ({})", name_of(cell->standing),
                             format_duration(*cell->best_s), format_duration(*cell->median_s),
                             format_change(*cell->median_ratio)));
  }
  return tag(opening, text_in_grid(*cell));
}

class FleetDrawing {
 public:
  explicit FleetDrawing(const Fleet& fleet) : fleet_(fleet), names_(case_names(fleet)) {
    for (const FleetFailure& failure : fleet.failures)
      faulty_.emplace(failure.host, failure.device);
  }

  [[nodiscard]] Markup model_part(ModelGrid grid) const {
    std::stable_partition(grid.devices.begin(), grid.devices.end(),
                          [&](const FleetDevice* device) { return is_faulty(*device); });
    return heading(grid.model.empty() ? "Unknown model" : grid.model,
                   format_count(grid.devices.size(), "device")) +
           device_map(grid) + case_grid(grid);
  }

 private:
  [[nodiscard]] bool is_faulty(const FleetDevice& device) const {
    return faulty_.contains({device.host, device.id}) || faulty_.contains({device.host, ""});
  }

  // In the order of the names, so that a bad rack shows as a stripe.
  [[nodiscard]] Markup device_map(const ModelGrid& grid) const {
    constexpr std::size_t kMostNamed = 32;
    const bool has_names = grid.devices.size() <= kMostNamed;
    std::multimap<std::string, const FleetDevice*, NaturalOrder> by_name;
    for (const FleetDevice* device : grid.devices) by_name.emplace(device_label(*device), device);
    std::map<Standing, std::size_t> counts;
    Markup squares;
    for (const auto& [name, device] : by_name) {
      const Standing standing = is_faulty(*device) ? Standing::failed : device->worst().standing;
      const StandingLook look = look_of(standing);
      ++counts[standing];
      squares += tag(
          fmt::format("i class='{}'", look.style) + attribute("title", name + ": " + look.meaning),
          has_names ? trim(look.sign + (" " + name)) : look.sign);
    }
    Markup key;
    for (const auto& [standing, count] : counts) {
      const StandingLook look = look_of(standing);
      key += tag("span", tag(fmt::format("i class='{}'", look.style), look.sign) +
                             fmt::format("{} {}", count, look.meaning));
    }
    return tag(has_names ? "div class='map named'" : "div class='map'", squares) +
           tag("div class='legend key'", key);
  }

  // The first row has the typical times. Where the cases are many, they go by number, and a
  // column names each device's worst case, which may lie far to the right.
  [[nodiscard]] Markup case_grid(const ModelGrid& grid) const {
    constexpr std::size_t kMostNamed = 10;
    const bool has_names = grid.cases.size() <= kMostNamed;
    std::vector<Column> columns{{"device"}};
    Grid numbers{{{"number", true}, {"case"}}, {}};
    Markup typical = tag("td class='soft'", "typical");
    if (!has_names) {
      columns.push_back({"worst case"});
      typical += tag("td");
    }
    for (const std::size_t index : grid.cases) {
      const std::string number = std::to_string(numbers.rows.size() + 1);
      columns.push_back({has_names ? names_[index] : number, true});
      numbers.rows.push_back({number, names_[index]});
      const FleetCase& item = fleet_.cases[index];
      typical += tag("td class='right'" + attribute("title", names_[index]),
                     item.is_judged() ? format_duration(item.typical_s) : kNoValue);
    }
    const auto cells_of = [&](std::size_t row) {
      if (row == 0) return typical;
      const FleetDevice& device = *grid.devices[row - 1];
      std::map<std::size_t, const FleetCell*> by_case;
      for (const FleetCell& each : device.cells) by_case[each.case_index] = &each;
      Markup cells = tag(is_faulty(device) ? "td class='bad'" : "td", device_label(device));
      if (!has_names) {
        const FleetCell& worst = device.worst();
        cells += tag("td", worst.standing < Standing::faster ? names_[worst.case_index] : "");
      }
      for (const std::size_t index : grid.cases) cells += grid_cell(by_case[index]);
      return cells;
    };
    const Markup html = tag("div class='fleet'", table(columns, grid.devices.size() + 1, cells_of));
    return has_names
               ? html
               : html + tag("details", tag("summary", "The cases, by number") + table(numbers));
  }

  const Fleet& fleet_;
  std::vector<std::string> names_;
  std::set<std::pair<std::string, std::string>> faulty_;  // Hosts, each with a device or none.
};

}  // namespace

Markup fleet_section(const analysis::Report& report) {
  if (!report.fleet) return {};
  const Fleet& fleet = *report.fleet;
  const std::string conclusion = fleet_conclusion(fleet);
  Markup html = tag("p", fleet.passes() ? tag("b", conclusion) : alert(conclusion)) +
                table(failure_table(fleet)) + notes(fleet.unreadable);
  const FleetDrawing drawing(fleet);
  for (const ModelGrid& grid : grids_of(fleet)) html += drawing.model_part(grid);
  html += notes(fleet_remarks(fleet)) + notes(fleet.warnings);
  const std::vector<std::string> shown = analysis::worst_hosts(fleet);
  if (shown.size() < fleet.hosts && !shown.empty())
    html += note("The sections below show only the worst hosts: " + name_some(shown) + ".");
  return html;
}

}  // namespace bench::render::html
