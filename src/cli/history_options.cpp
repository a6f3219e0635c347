#include "cli/history_options.hpp"

#include "text/parse.hpp"

namespace bench::cli {
namespace {

const std::vector<Cost> kFollowedCosts{Cost::time, Cost::energy, Cost::cpu, Cost::memory};

}  // namespace

Options history_options() {
  return {{"tolerance", "PCT", "The least step that counts [2%]", "Judging"},
          by_option("Judging", kFollowedCosts),
          {"machine", "NAME", "What tells machines apart: auto, host, model [auto]", "Judging"},
          {"filter", "TEXT", "Only the cases that have these words, as in 'matmul m=64'", "Cases"}};
}

HistoryRules read_history_rules(const Arguments& arguments) {
  HistoryRules rules;
  with_option(arguments, "tolerance",
              [&](const std::string& text) { rules.tolerance = parse_percentage(text); });
  with_option(arguments, "machine",
              [&](const std::string& text) { rules.machines = from_name<MachineRule>(text); });
  rules.by = read_by(arguments, kFollowedCosts);
  rules.filter = arguments.get("filter");
  return rules;
}

}  // namespace bench::cli
