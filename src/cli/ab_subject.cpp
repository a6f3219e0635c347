#include "cli/ab_subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "analysis/case_labels.hpp"
#include "cli/console.hpp"
#include "cli/suite_plan.hpp"
#include "model/identity.hpp"
#include "platform/inventory.hpp"
#include "process/helper_process.hpp"
#include "runner/selection.hpp"
#include "studies/ab/bench_binary.hpp"
#include "studies/ab/gbench_program.hpp"
#include "studies/ab/shell_command.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

constexpr const char* kRoundTime = "50ms";

void refuse_unless(bool applies, const Arguments& arguments, const std::vector<std::string>& names,
                   const std::string& subject) {
  for (const std::string& name : names) {
    if (!applies && arguments.has(name))
      throw InputError(fmt::format("{} is only for {}", flag_name(name), subject));
  }
}

// What is not a suite is often a command or a program whose option was forgotten.
store::Suite read_suite_to_compare(const std::string& operand) {
  try {
    return store::read_suite(operand);
  } catch (const InputError& error) {
    if (is_json_name(operand)) throw;
    throw InputError(fmt::format(
        "{} (for a shell command, give --command; for a Google Benchmark program, --gbench)",
        error.what()));
  }
}

}  // namespace

AbSubject::AbSubject(Workloads workloads, const Workload* workload, const Arguments& arguments,
                     Paths& paths)
    : arguments_(arguments) {
  const Arguments own =
      workload != nullptr ? without_parameters(workload->describe(), arguments) : arguments;
  if (own.has("command")) kind_ = Kind::command;
  if (own.has("gbench")) kind_ = Kind::gbench;
  if (own.has("command") && own.has("gbench"))
    throw InputError("--command cannot go with --gbench");
  refuse_unless(kind_ == Kind::cases, own, kAbCaseOptions, "a suite or a workload");
  refuse_unless(kind_ == Kind::cases, own, {"program"}, "a suite or a workload");
  refuse_unless(kind_ != Kind::cases, own, {"pin"},
                "--command and --gbench; a case with --threads 1 is pinned anyway");
  refuse_unless(kind_ != Kind::command, own, {"filter"}, "something that has several cases");
  refuse_unless(kind_ != Kind::gbench, own, {"warmup"}, "a suite, a workload or --command");

  rules_.by = read_by(own, kAbCosts);
  if (kind_ != Kind::command && rules_.by != Cost::time &&
      !(kind_ == Kind::gbench && rules_.by == Cost::cpu)) {
    throw InputError(fmt::format("--by {} is only for --command{}", name_of(rules_.by),
                                 rules_.by == Cost::cpu ? " and --gbench" : ""));
  }
  using Text = const std::string&;
  with_option(own, "max_time", [&](Text text) { rules_.time_s = parse_duration(text); });
  with_option(own, "timeout", [&](Text text) { rules_.timeout_s = parse_duration(text); });
  kind_ == Kind::cases ? plan_cases(std::move(workloads), workload, paths) : plan_program();
}

// Here --max-time is for the whole comparison, while a suite's is for one round.
void AbSubject::plan_cases(Workloads workloads, const Workload* workload, Paths& paths) {
  Arguments arguments = arguments_;
  arguments.options.erase("max_time");
  if (workload != nullptr) {
    const Description description = workload->describe();
    arguments.options["max_time"] = kRoundTime;
    paths.add_arrays(description, arguments);
    plan_ = runner::make_plan(*workload, read_request(description, arguments));
    workloads_[description.name] = description;
  } else {
    const store::Suite suite = read_suite_to_compare(arguments.operands.back());
    plan_ = plan_suite(suite, workloads, with_whole_run_options(suite, arguments), paths,
                       {{"max_time", kRoundTime}});
    for (const auto& each : workloads) workloads_[each->describe().name] = each->describe();
  }
  std::erase_if(plan_.jobs, [](const runner::Job& job) { return !job.is_possible(); });
  report_input_arrays(plan_);
}

void AbSubject::plan_program() {
  Arguments arguments = arguments_;
  arguments.options["max_time"] = kRoundTime;
  program_case_.method = read_request({}, arguments).method;
  plan_.sysfs_root = program_case_.method.sysfs_root;
  plan_.devices = {platform::Inventory(plan_.sysfs_root).cpu()};

  CaseSpec& spec = program_case_.planned.spec;
  spec.tool = kind_ == Kind::command ? studies::kShellTool : studies::kGbenchTool;
  spec.device = plan_.devices.front();
  spec.settings.clock = Clock::host;
  if (arguments.has("pin")) spec.settings.threads = 1;
}

std::unique_ptr<studies::Contender> AbSubject::contender(const std::string& word,
                                                         const studies::Site& site) const {
  if (kind_ == Kind::command) {
    runner::Job job = program_case_;
    job.planned.spec.workload = arguments_.operands.back();
    return std::make_unique<studies::ShellCommand>(word, job, site);
  }
  const std::string program = studies::program_meant_by(word, site);
  if (kind_ == Kind::gbench)
    return std::make_unique<studies::GbenchProgram>(program, program_case_, site);
  return std::make_unique<studies::BenchBinary>(program, plan_.jobs, workloads_, site);
}

std::unique_ptr<studies::Contender> AbSubject::contender_in(const git::Repository& repository,
                                                            const studies::Site& copy) const {
  const std::string named = arguments_.operands.empty() ? "" : arguments_.operands.back();
  const auto program_in_copy = [&](const std::string& word) {
    return contender(word.find('/') == std::string::npos ? word : copy.locate(word), copy);
  };
  if (kind_ == Kind::command) return contender(named, copy);
  if (kind_ == Kind::gbench) return program_in_copy(named);
  if (arguments_.has("program")) return program_in_copy(arguments_.get("program"));

  // A project that builds this very program is measured with each revision's own build of it.
  const std::string own = process::own_program();
  if (repository.inside(own) && std::filesystem::exists(copy.locate(own)))
    return program_in_copy(own);
  const auto is_inside = [&](const std::string& path) {
    return repository.inside(path).has_value();
  };
  if (std::ranges::any_of(code_files(), is_inside)) return contender(own, copy);
  throw InputError(
      "no case runs a file of this repository, so every revision would give the same times; name "
      "one with --impl, or give --program the build of bench that --build makes");
}

std::vector<std::string> AbSubject::code_files() const {
  std::vector<std::string> paths;
  for (const CaseSpec* spec : plan_.specs()) {
    for (const auto* source : {&spec->impl.source, &spec->workload_source}) {
      if (*source) paths.push_back((*source)->path);
    }
  }
  return paths;
}

studies::Recipe AbSubject::recipe(const git::Repository& repository) const {
  const std::string build = arguments_.get("build");
  const std::string measured = kind_ == Kind::cases ? "" : arguments_.operands.back();
  const std::string top = repository.top();
  // A shell command is run as it was typed, while a program's path is moved to each copy.
  if ((build + " " + (kind_ == Kind::command ? measured : "")).find(top + "/") !=
      std::string::npos) {
    report_warning("a command has an absolute path into " + top +
                   ", so every revision uses the same file; a relative path gives each its own");
  }
  return studies::recipe_for(repository, build, code_files(), {measured});
}

std::vector<runner::Job> AbSubject::cases_of(const studies::Contender& before,
                                             const studies::Contender& after) const {
  runner::Plan plan = plan_;
  plan.jobs = studies::cases_of_either(before, after);
  if (arguments_.has("filter") && !plan.jobs.empty())
    runner::filter(plan, arguments_.get("filter"));
  return plan.jobs;
}

studies::AbTest::Rules AbSubject::rules(ProgressDisplay& progress) const {
  studies::AbTest::Rules rules = rules_;
  rules.progress = [&progress, labels = analysis::SuiteLabels(plan_.specs())](
                       const runner::Job& job, std::size_t round, std::optional<double> left_s) {
    const CaseSpec& spec = job.planned.spec;
    if (left_s) progress.end_in(*left_s);
    progress.begin_case(spec.tool.empty() ? labels.name(spec) : full_name(spec),
                        job.method.stopping.max_time_s);
    const runner::Progress news{fmt::format("round {}", round + 1), std::nullopt};
    progress.update(&news);
  };
  return rules;
}

}  // namespace bench::cli
