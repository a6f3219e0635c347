#include "cli/fleet_options.hpp"

#include "cli/history_options.hpp"
#include "store/host_list.hpp"
#include "text/parse.hpp"

namespace bench::cli {

Options fleet_options() {
  return Options{
             {"tolerance", "PCT", "The least slowdown that counts [10%]", "Judging"},
             {"hosts", "FILE", "The hosts that must have reported, one on each line", "Judging"},
             {"strict", "", "Also fail for a case that is missing, in doubt or not judged",
              "Judging"}} +
         only(history_options(), {"filter"});
}

FleetRules read_fleet_rules(const Arguments& arguments) {
  FleetRules rules;
  with_option(arguments, "tolerance",
              [&](const std::string& text) { rules.tolerance = parse_percentage(text); });
  with_option(arguments, "hosts",
              [&](const std::string& path) { rules.expected = store::read_host_list(path); });
  rules.strict = arguments.has("strict");
  rules.filter = arguments.get("filter");
  return rules;
}

}  // namespace bench::cli
