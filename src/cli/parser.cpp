// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "bench/errors.hpp"
#include "cli/console.hpp"
#include "cli/version.hpp"
#include "io/output_file.hpp"
#include "model/text.hpp"

namespace bench::cli {
namespace {

using Given = std::map<std::string, std::vector<std::string>>;

void declare(CLI::App& app, const Command& command, Given& given) {
  CLI::App* sub = app.add_subcommand(command.name, command.summary);
  sub->group(command.group)->footer(command.footer)->allow_extras();
  for (const Option& option : command.options) {
    const std::string names =
        (option.letter != 0 ? fmt::format("-{},", option.letter) : "") + flag_name(option.name);
    const auto keep = [&given, name = option.name](const std::string& value) {
      given[name].push_back(value);
    };
    if (option.value_name.empty()) {
      sub->add_flag_callback(
             names, [keep] { keep("true"); }, option.help)
          ->group(option.group);
    } else {
      sub->add_option(names, option.help)
          ->each(keep)
          ->type_name(option.value_name)
          ->expected(1)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->group(option.group);
    }
  }
}

const Command& find_command(std::string_view word, const std::vector<Command>& commands) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == word) return command;
    names.push_back(command.name);
  }
  if (word.starts_with('-')) {
    throw InputError(
        fmt::format("put a workload or command before {}: {}", word, join(names, ", ")));
  }
  throw InputError(fmt::format("unknown workload or command '{}'; {}", word, suggest(word, names)));
}

[[noreturn]] void refuse_extra(const std::string& word, const Command& command) {
  std::vector<std::string> flags;
  for (const Option& option : command.options) flags.push_back(flag_name(option.name));
  const std::string flag = word.substr(0, word.find('='));
  const std::string meant = closest(flag, flags);
  throw InputError(fmt::format(
      "{} '{}'; {}", word.starts_with('-') ? "unknown option" : "unexpected argument", flag,
      meant.empty() ? fmt::format("see 'bench {} --help'", command.name)
                    : fmt::format("did you mean '{}'?", meant)));
}

Arguments collect(const Command& command, const Given& given) {
  Arguments arguments;
  for (const Option& option : command.options) {
    const auto found = given.find(option.name);
    if (found == given.end()) continue;
    for (const std::string& value : found->second) {
      if (value.empty() || value.starts_with("--")) {
        throw InputError(fmt::format("{} needs a value", flag_name(option.name)));
      }
    }
    arguments.options[option.name] =
        option.is_list ? join(found->second, ",") : found->second.back();
  }
  return arguments;
}

int parse_and_run(int argc, const char* const* argv, const std::vector<Command>& commands) {
  CLI::App app("Times real workloads on CPUs and GPUs, and checks every answer.", "bench");
  app.set_version_flag("--version", fmt::format("bench {}", kVersion));
  app.footer("Run 'bench WORKLOAD --help' for its parameters and options.");
  app.require_subcommand(0, 1)->allow_extras();
  app.get_formatter()->column_width(29);
  Given given;
  for (const Command& command : commands) declare(app, command, given);
  if (argc < 2) {
    std::cerr << app.help();
    return kBadInput;
  }
  if (argv[1][0] != '-') find_command(argv[1], commands);  // Also when help is asked for.
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    io::print(text.str());
    return kDone;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  const Command& command = find_command(argv[1], commands);
  if (const auto extras = app.remaining(true); !extras.empty())
    refuse_extra(extras.front(), command);
  Arguments arguments = collect(command, given);
  arguments.command_line.assign(argv, argv + argc);
  return command.run(arguments);
}

}  // namespace

int dispatch(int argc, const char* const* argv, const std::vector<Command>& commands) {
  try {
    return parse_and_run(argc, argv, commands);
  } catch (const InputError& error) {
    report_error(error.what());
    return kBadInput;
  } catch (const UnavailableError& error) {
    report_error(error.what());
    return kUnavailable;
  } catch (const std::exception& error) {
    report_error(error.what());
    return kCaseFailed;
  }
}

}  // namespace bench::cli
