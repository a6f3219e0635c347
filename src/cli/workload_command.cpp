#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/run_context.hpp"
#include "cli/session.hpp"
#include "runner/interrupt.hpp"

namespace bench::cli {
namespace {

// Finds a path that cannot be written, or that would overwrite another of the run's files, before
// any time is spent.
void check_paths(const Description& workload, const Arguments& arguments) {
  std::vector<std::pair<std::string, std::string>> earlier;
  std::vector<std::string> read{"input"};
  for (const Parameter& parameter : workload.parameters) {
    if (parameter.kind == Parameter::Kind::file) read.push_back(parameter.name);
  }
  for (const std::string& name : read) {
    if (arguments.options.contains(name))
      earlier.emplace_back(flag_name(name), arguments.options.at(name));
  }
  for (const char* name : {"save_input", "save_output", "out"}) {
    const auto found = arguments.options.find(name);
    if (found == arguments.options.end()) continue;
    const io::OutputFile file(found->second);
    for (const auto& [flag, path] : earlier) {
      if (file.is_same_as(path)) file.fail("it is also the file of " + flag);
    }
    file.check();
    if (found->first.starts_with("save") && file.is_stream()) file.fail("it is not a regular file");
    earlier.emplace_back(flag_name(name), found->second);
  }
}

int run(const Workload& workload, const Arguments& arguments) {
  const Description description = workload.describe();
  const runner::Request request = read_request(description, arguments);
  const io::Format format = read_format(arguments);
  runner::ignore_write_signals();
  check_paths(description, arguments);
  const runner::Plan plan = runner::make_plan(workload, request);

  const bool dry_run = arguments.options.contains("dry_run");
  std::optional<io::OutputFile> file;
  if (arguments.options.contains("out") && !dry_run) file.emplace(arguments.options.at("out"));
  Session session(plan, workload, {describe_run(arguments, plan), file}, format);
  return dry_run ? session.list() : session.run();
}

}  // namespace

Command workload_command(const std::shared_ptr<const Workload>& workload) {
  const Description description = workload->describe();
  std::vector<Option> options = case_options(description);
  if (const auto& survey = description.survey)
    options.push_back({survey->name, "", survey->help, "Parameters"});
  for (Option& option : method_options()) options.push_back(std::move(option));
  options.insert(options.end(),
                 {format_option(),
                  {"out", "FILE", "Also write the results as JSON", "Output", false, 'o'},
                  {"dry_run", "", "List the cases and their memory needs", "Output"}});
  return {description.name,
          description.summary,
          "Workloads",
          options,
          "Parameters can be swept, and sweeps multiply: 64,128 or 256:1024:256 or 16:4096:x2.",
          [workload](const Arguments& arguments) { return run(*workload, arguments); }};
}

}  // namespace bench::cli
