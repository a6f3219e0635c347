#include "cli/ab_forms.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/gate.hpp"
#include "files/standard_output.hpp"
#include "studies/ab/bisection.hpp"

namespace bench::cli {
namespace {

int run_bisect(const AbSubject& subject, const Arguments& arguments, Paths& /*paths*/) {
  const git::Repository repository;
  const std::string good = repository.commit_of(arguments.operands[0]);
  const std::string bad = repository.commit_of(arguments.operands[1]);
  ProgressDisplay progress;
  studies::Bisection bisection(
      repository,
      {subject.recipe(repository),
       [&](const studies::Site& copy) { return subject.contender_in(repository, copy); },
       [&](const studies::Contender& before, const studies::Contender& after) {
         return subject.cases_of(before, after);
       },
       subject.rules(progress), read_gate(arguments, kAbCosts).tolerance,
       [&](const std::string& news) {
         progress.clear();
         report_note(news);
       }});
  const std::optional<std::string> commit = bisection.run(good, bad);
  if (!commit) return kAnswerIsNo;
  print(*commit + "\n");
  return kDone;
}

std::vector<Operand> bisect_operands(const HasOption& /*has*/) {
  return {{"GOOD", "A git revision from before the slowdown"}, {"BAD", "A later one that has it"}};
}

}  // namespace

Command bisect_command(const Workloads& workloads) {
  const Options options =
      Options{{"max_time", "TIME", "Time allowed for each commit [18s, or more if it needs that]",
               "Judging"}} +
      only(gate_options(), {"tolerance"});
  return with_subjects(
      {"bisect", "Find the commit that made something slower",
       "bench bisect v1.0 HEAD --build make --command ./tool", options,
       "A WORKLOAD with its parameters can take the place of SUITE. The other forms are:\n"
       "  bench bisect GOOD BAD [--build CMD] --command COMMAND\n"
       "  bench bisect GOOD BAD [--build CMD] --gbench PROGRAM\n"
       "It prints the hash of the first slow commit, and exits 1 if it cannot tell.",
       nullptr},
      workloads, bisect_operands, run_bisect);
}

}  // namespace bench::cli
