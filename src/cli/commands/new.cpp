#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/own_code.hpp"
#include "external/starters.hpp"
#include "files/output_file.hpp"
#include "runner/sweep.hpp"

namespace bench::cli {
namespace {

int write_starter(const Workload& workload, const Arguments& arguments) {
  const std::string& path = arguments.operands.front();
  const std::optional<external::Language> language = external::language_of(path);
  if (!language || language == external::Language::library)
    throw InputError("the name '" + path + "' must end in .py, .cpp or .cu");
  const OutputFile file(path);
  if (file.exists()) file.fail("it exists already");
  const external::Starter starter =
      external::starter_for(workload, runner::expand_sweep(workload, {}).front().params, *language);
  file.write(starter.text);

  const Description description = workload.describe();
  const bool is_file = !description.file.empty();
  report_note(fmt::format("wrote {}, {}: {}", path,
                          starter.is_complete
                              ? "which runs as it is"
                              : "which takes the arrays; write the kernel, and then run",
                          shell_command({arguments.invocation.command.front(), description.word(),
                                         "--impl", (is_file ? "all," : "tuned,") + path})));
  return kDone;
}

}  // namespace

Command new_command(const Workloads& workloads) {
  const std::string usage = "bench new WORKLOAD FILE";
  Command starter{"new",
                  "Write a file to start your own implementation of a workload from",
                  "bench new matmul mine.cu",
                  {},
                  "The command is '" + usage + "'.",
                  [usage](const Arguments&) -> int {
                    throw InputError("WORKLOAD is missing; the command is '" + usage + "'");
                  }};
  return with_forms(
      std::move(starter), workloads,
      {.options = [](const Description&) { return only(tool_options(), {"python"}); },
       .footer = "",
       .run = write_starter,
       .operands = {{"FILE", "The file to write, whose name ends in .py, .cpp or .cu"}}});
}

}  // namespace bench::cli
