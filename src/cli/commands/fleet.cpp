#include "analysis/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/fleet_options.hpp"
#include "cli/paths.hpp"
#include "render/export/json.hpp"
#include "render/table/fleet.hpp"
#include "store/result_series.hpp"

namespace bench::cli {
namespace {

// A fleet about which nothing is known must not pass.
void require_some_verdict(const Fleet& fleet) {
  if (!fleet.failures.empty() || fleet.health_verdicts > 0 ||
      std::ranges::any_of(fleet.cases, &FleetCase::is_judged))
    return;
  if (!fleet.unreadable.empty()) throw InputError(fleet.unreadable.front());
  if (fleet.cases.empty()) {
    throw InputError(fleet.rules.filter.empty()
                         ? "the files hold no case that was run"
                         : "--filter '" + fleet.rules.filter + "' matches no case");
  }
  std::set<std::string, NaturalOrder> hosts;
  for (const FleetDevice& device : fleet.devices) hosts.insert(device.host);
  throw InputError(fmt::format(
      "there are too few peers to judge {}: that takes one case on {} devices of one model; for "
      "two, use 'bench compare'",
      name_some({hosts.begin(), hosts.end()}), kFewestPeers));
}

int run_fleet(const Arguments& arguments) {
  const FleetRules rules = read_fleet_rules(arguments);
  const render::Format& format = read_format(arguments, formats_with(&render::Format::fleet));
  Paths paths;
  if (arguments.has("hosts")) paths.reads("--hosts", arguments.get("hosts"));
  const std::optional<OutputFile> out = paths.writes(arguments, "out");
  const std::vector<std::string> inputs = store::with_folders_opened(arguments.operands);
  for (const std::string& path : inputs) paths.reads("results " + path, path);
  paths.check();

  const store::ResultSet set = store::read_result_set(inputs);
  if (set.files.empty()) throw InputError(set.faults.front());
  Fleet fleet = analysis::judge_fleet(set.files, rules);
  fleet.unreadable = set.faults;
  require_some_verdict(fleet);

  if (out)
    out->write_in_pieces([&](const TextSink& sink) { render::write_fleet_file(fleet, sink); });
  format.fleet(fleet, standard_output());
  if (!format.for_people) {
    for (const std::string& remark : render::fleet_remarks(fleet)) report_note(remark);
  }
  for (const std::string& warning : fleet.warnings) report_warning(warning);
  for (const std::string& fault : fleet.unreadable) report_error(fault);
  if (!fleet.unreadable.empty()) return kBadInput;
  return fleet.passes() ? kDone : kAnswerIsNo;
}

}  // namespace

Command fleet_command() {
  return {
      "fleet",
      "Find the hosts and devices that are slower than their peers, or faulty",
      "bench fleet nodes/",
      fleet_options() + Options{format_option(formats_with(&render::Format::fleet)),
                                out_option("Also write the verdicts as JSON")},
      "Each device is judged against the others of its model, if there are at least 2. Exits 1 "
      "for an outlier, a failed case, an unwell device, or a host that did not finish or report. "
      "Draw the same files with 'bench report'.",
      run_fleet,
      {{"FILE...", "Result files from the hosts, a merge of them, or a folder of them"}}};
}

}  // namespace bench::cli
