#include "analysis/compare_files.hpp"
#include "cli/commands/commands.hpp"
#include "cli/gate.hpp"
#include "store/result_reader.hpp"

namespace bench::cli {
namespace {

const std::vector<Cost> kSavedCosts{Cost::time, Cost::energy, Cost::cpu, Cost::memory};

int run_compare(const Arguments& arguments) {
  const Comparison rules = read_gate(arguments, kSavedCosts);
  const render::Format& format = read_format(arguments, formats_with(&render::Format::comparison));
  const std::vector<ResultFile> files = store::read_result_files(arguments.operands);
  const ResultFile& before = files[0];
  const ResultFile& after = files[1];
  if (!after.complete) {
    throw InputError(after.path +
                     " is incomplete: its run was cut short or only listed, or shards are missing");
  }
  if (const auto& part = after.context.suite;
      is_sharded(part) && !is_same_part(part, before.context.suite)) {
    throw InputError(after.path + " is incomplete: it holds only " + part_name(part) +
                     "; merge the shards first");
  }
  return print_verdict(reviewed(analysis::compare_files(before, after, rules)), format);
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Say which cases got slower between two result files",
          "bench compare old.json new.json",
          Options{by_option("Judging", kSavedCosts)} + gate_options(),
          "Exits 1 if a case is slower or newly fails. Measure both sides with --rounds.",
          run_compare,
          {{"OLD", "The earlier results"}, {"NEW", "The later results"}}};
}

}  // namespace bench::cli
