#include "cli/own_code.hpp"

#include "external/compiler.hpp"
#include "external/implementations.hpp"
#include "external/inspector.hpp"
#include "external/python_outline.hpp"
#include "external/source_files.hpp"
#include "text/parse.hpp"

namespace bench::cli {

Options tool_options() {
  return {{.name = "python",
           .value_name = "PROGRAM",
           .help = "The interpreter for .py files [that of the active environment]",
           .group = "Your own code",
           .yields_to_parameter = true},
          {.name = "cflags",
           .value_name = "FLAGS",
           .help = "More flags for the compiler of .cpp and .cu files",
           .group = "Your own code",
           .yields_to_parameter = true,
           .takes_flags = true}};
}

external::Tools read_tools(const Arguments& arguments) {
  external::Tools tools{arguments.get("python"), arguments.get("cflags"), std::nullopt};
  with_option(arguments, "cflags", external::flag_words);
  with_option(arguments, "timeout",
              [&](const std::string& text) { tools.timeout_s = parse_duration(text); });
  return tools;
}

external::Tools find_tools(const std::vector<std::string>& words) {
  Arguments found;
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    for (const char* name : {"python", "timeout"}) {
      const std::string flag = flag_name(name);
      if (words[i] == flag && i + 1 < words.size()) found.options[name] = words[i + 1];
      if (words[i].starts_with(flag + "=")) found.options[name] = words[i].substr(flag.size() + 1);
    }
  }
  return read_tools(found);
}

bool is_workload_file(const std::string& word) {
  return external::language_of(word) == external::Language::python;
}

std::shared_ptr<const Workload> open_workload_file(const std::string& path,
                                                   const external::Tools& tools) {
  external::source_at(path);
  return std::make_shared<external::PythonOutline>(path, external::inspector_for(path, tools));
}

void read_code(const Description& workload, const Arguments& arguments, runner::Request& request) {
  const external::Tools tools = read_tools(arguments);
  with_option(arguments, "impl", [&](const std::string& list) {
    request.impls = external::find_implementations(workload, list, tools);
  });
  if (!arguments.has("impl"))
    request.impls = external::find_implementations(workload, std::nullopt, tools);
  if (!workload.file.empty())
    request.workload_source = external::python_source(workload.file, tools);
}

}  // namespace bench::cli
