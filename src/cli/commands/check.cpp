#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "external/implementations.hpp"
#include "files/standard_output.hpp"
#include "process/interrupt.hpp"
#include "studies/fault_search.hpp"
#include "text/parse.hpp"
#include "text/unicode.hpp"

namespace bench::cli {
namespace {

constexpr std::int64_t kDefaultTrials = 100;
constexpr std::int64_t kMostTrials = 1'000'000;

Options check_options(Description workload) {
  for (Parameter& parameter : workload.parameters) {
    if (studies::Trials::draws(parameter)) parameter.default_value = "drawn at random";
    if (!parameter.sets.empty()) parameter.default_value.clear();  // What it sets is drawn.
  }
  Options options =
      declared_options(workload) +
      only(setting_options(workload), {"device", "impl", "threads", "seed", "python", "cflags"}) +
      Options{{.name = "trials",
               .value_name = "N",
               .help = fmt::format("Shapes to try [{}]", kDefaultTrials),
               .group = "Cases",
               .yields_to_parameter = true},
              {.name = "distribution",
               .value_name = "LIST",
               .help = "What is done to the inputs' values: " +
                       join(names_of<Distribution>(), ", ") + " [all]",
               .group = "Cases",
               .is_list = true,
               .yields_to_parameter = true}} +
      only(method_options(), {"timeout", "sysfs_root"});
  reword(options, "seed", "Seed of the first trial; each further one takes the next [0]");
  return options;
}

// The command that runs this trial alone.
std::string command_for(const runner::Request& trial, const Description& workload,
                        const Arguments& arguments) {
  std::map<std::string, std::string> values = trial.params;
  values.insert({{"device", trial.devices.front()},
                 {"impl", external::word_for(trial.impls.front(), workload)},
                 {"seed", std::to_string(trial.seed)},
                 {"trials", "1"},
                 {"distribution", name_of(trial.method.distribution)}});
  if (!trial.threads.empty()) values.emplace("threads", std::to_string(trial.threads.front()));
  for (const char* name : {"timeout", "python", "cflags"}) {
    if (arguments.has(name)) values.emplace(name, arguments.get(name));
  }
  std::vector<std::string> words{arguments.invocation.command.front(), "check", workload.word()};
  for (const Option& option : check_options(workload)) {
    if (!values.contains(option.name)) continue;
    words.push_back(flag_name(option.name));
    if (!option.value_name.empty()) words.push_back(values.at(option.name));
  }
  return shell_command(words);
}

std::string count_of_cases(std::int64_t count) {
  return fmt::format("{} case{}", count, count == 1 ? "" : "s");
}

int run_check(const Workload& workload, const Arguments& arguments) {
  const Description description = workload.describe();
  const Arguments own = without_parameters(description, arguments);
  std::int64_t count = kDefaultTrials;
  with_option(own, "trials",
              [&](const std::string& text) { count = parse_integer(text, 1, kMostTrials); });
  const studies::Trials trials(workload, read_request(description, arguments),
                               read_distributions(own));
  process::catch_interrupts();
  ProgressDisplay progress;
  const studies::SearchReport report = studies::FaultSearch(workload, trials, progress).run(count);

  if (report.failure) {
    report_error(description.name + ": " + report.failure->reason);
    report_note(count_of_cases(report.passed) +
                " passed first; this command runs the smallest failing case that was found:");
    print(printable(command_for(report.failure->trial, description, arguments)) + "\n");
    return process::interrupted() ? kInterrupted : kCaseFailed;
  }
  if (report.passed == 0 && !process::interrupted())
    throw InputError("no case could be checked: " + report.skip_reason);
  if (report.skipped > 0) {
    report_note(fmt::format("{} could not be checked; the first because {}",
                            count_of_cases(report.skipped), report.skip_reason));
  }
  print(printable(fmt::format("{}: {} passed, and none failed", description.name,
                              count_of_cases(report.passed))) +
        "\n");
  return process::interrupted() ? kInterrupted : kDone;
}

}  // namespace

Command check_command(const Workloads& workloads) {
  return with_forms(
      for_any_workload("check", "Look for a wrong answer at odd shapes, without timing",
                       "bench check matmul --impl mine.cu"),
      workloads,
      {check_options,
       "Whole numbers and choices are drawn anew for each trial, unless you give them. A "
       "failure exits 4, and prints a command that repeats it.",
       run_check});
}

}  // namespace bench::cli
