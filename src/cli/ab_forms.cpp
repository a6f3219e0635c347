#include "cli/ab_forms.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/suite_plan.hpp"
#include "process/interrupt.hpp"

namespace bench::cli {
namespace {

Options program_options() {
  return {{"command", "", "Measure shell commands, from start to end", "What to measure"},
          {"gbench", "", "Measure Google Benchmark programs, case by case", "What to measure"},
          {"pin", "", "With those two, keep each pair on one core; for code with one thread",
           "What to measure"}};
}

Options subject_options() {
  Options measuring = only(method_options(), {"timeout", "warmup"});
  reword(measuring, "timeout", "Fail a round that takes longer [50 times the last, or 30s]");
  reword(measuring, "warmup", "Warm-up runs [1 of a command; a case's until timings settle]");
  return Options{{"build", "CMD", "A shell command that builds a revision, in a copy of its files",
                  "Revisions"},
                 {"program", "FILE", "The bench that --build makes, if it is not this one",
                  "Revisions"},
                 by_option("Judging", kAbCosts)} +
         measuring + only(whole_run_options(), {"filter"}) +
         only(setting_options(), kAbCaseOptions) + Options{sysfs_option()};
}

// A word such as "precoding" is a suite and a workload. It means the workload if that is given a
// parameter.
bool names_a_suite(const Description& workload, const Arguments& arguments) {
  const auto is_given = [&](const Option& option) { return arguments.has(option.name); };
  if (!workload.file.empty() || arguments.has("input") ||
      std::ranges::any_of(declared_options(workload), is_given))
    return false;
  return std::ranges::count(store::installed_suite_names(), workload.name) > 0 ||
         std::filesystem::is_regular_file(workload.name);
}

int run_with_subject(const Workloads& workloads, const Workload* workload, Arguments arguments,
                     const RunAb& run) {
  if (workload != nullptr && names_a_suite(workload->describe(), arguments))
    arguments.operands.push_back(std::exchange(workload, nullptr)->describe().name);
  Paths paths;
  const AbSubject subject(workloads, workload, arguments, paths);
  process::catch_interrupts();
  int code = kInterrupted;
  try {
    code = run(subject, arguments, paths);
  } catch (const InputError& error) {
    // An interruption makes whichever step was under way fail.
    if (!process::interrupted()) {
      if (const auto* build = dynamic_cast<const studies::BuildError*>(&error))
        report_output(build->last_lines());
      throw;
    }
  }
  if (!process::interrupted()) return code;
  report_note("interrupted, so there is no verdict");
  return kInterrupted;
}

}  // namespace

Command with_subjects(Command command, const Workloads& workloads, const OperandsFor& leading,
                      const RunAb& run) {
  const Options options = command.options + subject_options();
  const Form form{[options](const Description& workload) {
                    return declared_options(workload) + options +
                           only(setting_options(), {"input"});
                  },
                  command.footer,
                  [workloads, run](const Workload& workload, const Arguments& arguments) {
                    return run_with_subject(workloads, &workload, arguments, run);
                  },
                  leading([](const std::string&) { return false; }), leading};

  command.options = program_options() + options;
  command.operands = form.operands;
  command.operands.push_back(suite_operand());
  command.operands_for = [leading](const HasOption& has) {
    std::vector<Operand> operands = leading(has);
    const bool is_program = has("command") || has("gbench");
    operands.push_back(is_program ? Operand{has("command") ? "COMMAND" : "PROGRAM", ""}
                                  : suite_operand());
    return operands;
  };
  command.run = [workloads, run](const Arguments& arguments) {
    return run_with_subject(workloads, nullptr, arguments, run);
  };
  return with_forms(std::move(command), workloads, form);
}

}  // namespace bench::cli
