#include <algorithm>

#include "analysis/compare.hpp"
#include "cli/commands.hpp"
#include "cli/gate.hpp"
#include "io/result_reader.hpp"

namespace bench::cli {
namespace {

std::vector<const RunContext*> contexts_of(const io::ResultFile& file) {
  std::vector<const RunContext*> contexts;
  contexts.reserve(file.results.size());
  for (const Result& result : file.results)
    contexts.push_back(result.origin ? result.origin.get() : &file.context);
  return contexts;
}

std::vector<std::string> doubts(const io::ResultFile& before, const io::ResultFile& after,
                                const Comparison& comparison) {
  std::vector<std::string> found;
  const auto differences = analysis::machine_differences(contexts_of(before), contexts_of(after));
  if (!differences.empty()) found.push_back("the machines differ: " + join(differences, "; "));
  if (!before.complete) found.push_back(before.path + " is incomplete");
  const auto single = std::ranges::count_if(comparison.cases, [](const ComparedCase& item) {
    return item.change && item.change->rounds == 1;
  });
  if (single > 0) {
    found.push_back(format_count(single, "case") +
                    " had only one round, which cannot show the noise between runs; measure with "
                    "--rounds 10, or use bench ab");
  }
  return found;
}

int run_compare(const Arguments& arguments) {
  const Comparison rules = read_gate(arguments);
  const io::Format format = read_format(arguments, kReportFormats);
  const io::ResultFile before = io::read_result_file(arguments.operands[0]);
  const io::ResultFile after = io::read_result_file(arguments.operands[1]);
  if (!after.complete) {
    throw InputError(after.path +
                     " is incomplete: its run was cut short or only listed, or shards are missing");
  }
  if (const std::string part = part_name(after.context.suite);
      part != part_name({}) && part != part_name(before.context.suite)) {
    throw InputError(after.path + " is incomplete: it holds only " + part +
                     "; merge the shards first");
  }
  Comparison comparison = analysis::compare(before.results, after.results, rules);
  comparison.warnings = doubts(before, after, comparison);
  return close_gate(comparison, format);
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Say which cases got slower between two result files",
          "Commands",
          Options{by_option("Judging")} + gate_options(),
          "Exits 1 if a case is slower or newly fails. Measure both sides with --rounds.",
          run_compare,
          {{"OLD", "The earlier results"}, {"NEW", "The later results"}}};
}

}  // namespace bench::cli
