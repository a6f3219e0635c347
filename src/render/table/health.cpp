#include "render/table/health.hpp"

#include <fmt/core.h>

#include "render/table/pages.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render {

Grid health_table(const DeviceHealth& device) {
  // In the order of `Condition`.
  constexpr std::array kWords{"well", "UNWELL", "not checked"};
  constexpr std::array kTones{Tone::good, Tone::bad, Tone::doubtful};
  Grid grid{
      {label_column("check"), {"result", false, Column::Role::verdict}, prose_column("detail")},
      {}};
  for (const HealthCheck& check : device.checks) {
    const auto condition = static_cast<std::size_t>(check.condition);
    grid.rows.push_back({check.name, kWords.at(condition), check.message});
    grid.columns[1].tones.push_back(kTones.at(condition));
  }
  return grid;
}

std::string health_verdict(const Health& health) {
  std::vector<std::string> unwell;
  std::vector<std::string> unfinished;
  std::size_t unchecked = 0;
  for (const DeviceHealth& device : health.devices) {
    std::vector<std::string> names;
    for (const HealthCheck& finding : device.findings()) names.push_back(finding.name);
    if (!names.empty()) unwell.push_back(fmt::format("{} ({})", device.id, join(names, ", ")));
    if (!device.complete) unfinished.push_back(device.id);
    unchecked += std::ranges::count(device.checks, Condition::not_checked, &HealthCheck::condition);
  }
  if (!unwell.empty()) return "Unwell: " + join(unwell, ", ") + ".";
  if (!unfinished.empty())
    return "No verdict: nothing was found, but the load was not completed on " +
           join(unfinished, ", ") + ".";
  if (unchecked == 0) return "Well.";
  return "Well, as far as could be seen: " + format_count(unchecked, "check") +
         " could not be made.";
}

Page page_of(const HealthRecord& record) {
  Page page;
  for (const DeviceHealth& device : record.file.health->devices) {
    Grid grid = health_table(device);
    grid.caption = device.id + ": " + device.name;
    page.add_table(std::move(grid));
  }
  page.add_text({health_verdict(*record.file.health)});
  return page;
}

}  // namespace bench::render
