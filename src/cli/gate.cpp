#include "cli/gate.hpp"

#include "cli/console.hpp"
#include "model/identity.hpp"
#include "text/parse.hpp"
#include "text/units.hpp"

namespace bench::cli {
namespace {

std::string example_of(const Comparison& comparison, bool old_side) {
  for (const ComparedCase& item : comparison.cases) {
    if ((item.verdict == Verdict::missing) != old_side) continue;
    const std::string& device = item.spec.device.name;
    return "'" + full_name(item.spec) + "'" + (device.empty() ? "" : " on " + device);
  }
  return "none that ran";
}

}  // namespace

Options gate_options() {
  return {{"tolerance", "PCT", "The least change that counts [5%]", "Judging"},
          {"strict", "", "Also fail for a case that is inconclusive or missing", "Judging"},
          format_option(formats_with(&render::Format::comparison))};
}

Comparison read_gate(const Arguments& arguments, const std::vector<Cost>& costs) {
  Comparison rules;
  with_option(arguments, "tolerance",
              [&](const std::string& text) { rules.tolerance = parse_percentage(text); });
  rules.by = read_by(arguments, costs);
  rules.strict = arguments.has("strict");
  return rules;
}

Comparison reviewed(Comparison comparison) {
  if (comparison.matched == 0) {
    throw InputError("no case matches: of their cases, OLD has " + example_of(comparison, true) +
                     ", and NEW has " + example_of(comparison, false));
  }
  for (const ComparedCase& item : comparison.cases) {
    const bool looks_slower = item.verdict == Verdict::inconclusive && item.change &&
                              item.change->ci95 &&
                              item.change->ci95->low > 1 + comparison.tolerance;
    if (!looks_slower) continue;
    comparison.warnings.push_back(
        full_name(item.spec) + item.on_host() + " looks " + format_change(item.change->ratio) +
        " worse, but it takes more rounds to be sure among this many cases");
  }
  return comparison;
}

int print_verdict(const Comparison& comparison, const render::Format& format) {
  format.comparison(comparison, standard_output());
  for (const std::string& warning : comparison.warnings) report_warning(warning);
  return comparison.passes() ? kDone : kAnswerIsNo;
}

}  // namespace bench::cli
