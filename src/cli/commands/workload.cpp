#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "cli/plan_run.hpp"
#include "runner/run_context.hpp"

namespace bench::cli {
namespace {

int run_workload(const std::shared_ptr<const Workload>& workload, const Arguments& arguments) {
  const Description description = workload->describe();
  const runner::Request request = read_request(description, arguments);
  const render::Format& format = read_format(arguments, result_formats());
  const auto [file, plot] = checked_files(arguments, description);
  const runner::Plan plan = runner::make_plan(*workload, request);
  const RunContext context = runner::describe_run(arguments.invocation, plan);
  if (arguments.has("dry_run")) return list_plan(plan, context, format);
  return run_plan(plan, {workload}, {context, file}, format, plot);
}

}  // namespace

Command workload_command(const std::shared_ptr<const Workload>& workload) {
  const Description description = workload->describe();
  return {description.name,
          description.summary,
          shell_command({"bench", description.file.empty() ? description.name : description.file,
                         "--plot", "times.png"}),
          parameter_options(description) + setting_options(description) + method_options() +
              output_options(),
          "Parameters can be swept, and sweeps multiply: 64,128 or 256:1024:256 or 16:4096:x2.",
          [workload](const Arguments& arguments) { return run_workload(workload, arguments); }};
}

Command for_any_workload(const std::string& name, const std::string& summary,
                         const std::string& example) {
  const std::string usage = "bench " + name + " WORKLOAD";
  return {name,
          summary,
          example,
          {},
          "Run '" + usage + " --help' for its parameters and options.",
          [usage](const Arguments&) -> int {
            throw InputError("WORKLOAD is missing; the command is '" + usage + " [parameters]'");
          }};
}

Command with_forms(Command command, const Workloads& workloads, const Form& form) {
  command.make_form = [form, summary = command.summary,
                       example = command.example](const std::shared_ptr<const Workload>& workload) {
    const Description description = workload->describe();
    const auto run = [workload, run_form = form.run](const Arguments& arguments) {
      return run_form(*workload, arguments);
    };
    return Command{.name = description.name,
                   .summary = summary,
                   .example = example,
                   .options = form.options(description),
                   .footer = form.footer,
                   .run = run,
                   .operands = form.operands,
                   .operands_for = form.operands_for};
  };
  for (const auto& workload : workloads) command.forms.push_back(command.make_form(workload));
  return command;
}

}  // namespace bench::cli
