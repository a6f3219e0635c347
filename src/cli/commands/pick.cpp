#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/threshold.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/plot_file.hpp"
#include "cli/progress.hpp"
#include "cli/rivalry.hpp"
#include "external/implementations.hpp"
#include "files/standard_output.hpp"
#include "model/identity.hpp"
#include "platform/inventory.hpp"
#include "runner/sweep.hpp"

namespace bench::cli {
namespace {

void require_one_case(const Workload& workload, const runner::Request& request) {
  const std::size_t cases = runner::expand_sweep(workload, request).size() * request.caches.size() *
                            request.transfers.size();
  if (cases == 1) return;
  throw InputError(
      fmt::format("pick takes one case, but this is a sweep of {}; use bench threshold", cases));
}

// Besides the device. Two files of one name, such as mine.cpp and mine.cu, are one implementation.
std::vector<std::string> fields_with_a_choice(const runner::Request& request) {
  std::set<std::string> impls;
  for (const Implementation& impl : request.impls) impls.insert(impl.name);
  std::vector<std::string> fields;
  if (impls.size() > 1) fields.emplace_back("impl");
  if (request.threads.size() > 1) fields.emplace_back("threads");
  return fields;
}

std::vector<PickCandidate> named(const std::vector<Result>& results,
                                 const std::vector<std::string>& fields,
                                 const Description& workload) {
  std::vector<PickCandidate> candidates;
  for (const Result& result : results) {
    std::vector<std::string> words;
    for (const std::string& field : fields) {
      const std::string value = field == "impl" ? external::word_for(result.spec.impl, workload)
                                                : to_string(field_of(result.spec, field));
      if (!value.empty())
        words.push_back(fields.size() > 1 ? flag_name(field) + " " + shell_command({value})
                                          : value);
    }
    candidates.push_back({join(words, " "), result});
  }
  return candidates;
}

void explain(const Pick& pick, bool names_are_counts) {
  std::vector<std::string> accounts;
  for (const auto& [name, result, cost] : pick.candidates) {
    accounts.push_back((names_are_counts ? "--threads " : "") + name +
                       (cost ? " takes " + format_cost(*cost, pick.by)
                             : " cannot run it (" + result.reason + ")"));
  }
  if (accounts.size() > 1) accounts.back().insert(0, "and ");
  report_note(join(accounts, ", ") + (pick.tie ? ": a tie" : ""));
}

int run_pick(const Workload& workload, const Arguments& arguments) {
  const Description description = workload.describe();
  runner::Request request = read_rivalry(description, arguments);
  request.first_defaults = true;
  const render::Format& format =
      read_format(without_parameters(description, arguments), formats_with(&render::Format::pick));
  const std::optional<OutputFile> file = checked_files(arguments, description).out;
  require_one_case(workload, request);

  // What is printed depends on the command line alone, and not on which devices this machine has.
  std::vector<std::string> fields = fields_with_a_choice(request);
  if (fields.empty() || request.devices.size() > 1 || arguments.get("device") == "all")
    fields.insert(fields.begin(), "device");
  if (request.devices.empty() && fields.front() != "device")
    request.devices = {device_for_impls(description, request)};
  if (platform::Inventory inventory(request.method.sysfs_root);
      request.devices.empty() && inventory.cuda().devices.empty()) {
    request.devices = {"cpu"};
    Result untimed = runner::make_plan(workload, request).jobs.front().planned;
    untimed.skip(SkipCause::dry_run, inventory.cuda().why_none);
    report_note("nothing was timed, and transfers were not counted: " + untimed.reason);
    if (file) report_warning(file->path() + " was not written");
    format.pick({read_by(arguments), {{"cpu", untimed}}, 0}, standard_output());
    return kDone;
  }
  if (request.devices.empty()) request.devices = {"cpu", "cuda:0"};

  const runner::Plan plan = runner::make_plan(workload, request);
  report_input_arrays(plan);
  ProgressDisplay progress;
  runner::Session session({runner::describe_run(arguments.invocation, plan), file}, progress);
  studies::HeadToHead head_to_head(session, plan, read_head_to_head_rules(arguments));
  bool complete = false;
  session.attempt([&] { complete = head_to_head.measure_all(plan); });
  session.finish(complete);
  if (complete) {
    const std::vector<Result> results = head_to_head.results();
    const Pick pick = analysis::choose(named(results, fields, description), head_to_head.by());
    explain(pick, fields.front() == "threads");
    report_transfers(results);
    session.attempt([&] { format.pick(pick, standard_output()); });
  } else {
    report_interruption();
  }
  return session.exit_code(false);
}

}  // namespace

Command pick_command(const Workloads& workloads) {
  const auto options = [](const Description& workload) {
    return rivalry_options(workload) + Options{format_option(formats_with(&render::Format::pick))};
  };
  return with_forms(
      for_any_workload("pick",
                       "Print the fastest device, implementation or thread count for one case",
                       "bench pick matmul --size 300"),
      workloads,
      {options,
       "List the candidates under --device, --impl or --threads. It prints the first on a tie, and "
       "cpu if there is no GPU and no candidate was named.",
       run_pick});
}

}  // namespace bench::cli
