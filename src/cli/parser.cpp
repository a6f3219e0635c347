// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "bench/errors.hpp"
#include "cli/commands/commands.hpp"
#include "cli/console.hpp"
#include "cli/errors.hpp"
#include "cli/help.hpp"
#include "cli/own_code.hpp"
#include "external/source_files.hpp"
#include "files/standard_output.hpp"
#include "runner/version.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"

namespace bench::cli {
namespace {

using Words = std::vector<std::string>;
using Given = std::map<std::string, Words>;

void declare_option(CLI::App& app, const Option& option, Given& given) {
  const std::string names =
      (option.letter != 0 ? fmt::format("-{},", option.letter) : "") + flag_name(option.name);
  const auto keep = [&given, name = option.name](const std::string& value) {
    given[name].push_back(value);
  };
  if (option.value_name.empty()) {
    app.add_flag_callback(names, [keep] { keep("true"); });
  } else {
    app.add_option(names)->each(keep)->expected(1)->multi_option_policy(
        CLI::MultiOptionPolicy::TakeAll);
  }
}

void declare(CLI::App& app, const Command& command, Given& given) {
  for (const Operand& operand : command.operands) {
    const bool many = operand.name.ends_with("...");
    app.add_option(operand.name.substr(0, operand.name.find('.')))
        ->expected(1, many ? -1 : 1)
        ->allow_extra_args(many)
        ->required();
  }
  // Only the name of a user's parameter can be at fault here.
  for (const Option& option : command.options) {
    try {
      declare_option(app, option, given);
    } catch (const CLI::OptionAlreadyAdded&) {
      throw InputError(
          fmt::format("'{}' would have two options called {}; rename the workload's parameter",
                      app.get_name(), flag_name(option.name)));
    } catch (const CLI::ConstructionError&) {
      throw InputError(
          fmt::format("the parameter '{}' of {} cannot be an option; name it with letters, digits "
                      "and underscores",
                      option.name, command.name));
    }
  }
}

const Command& find_command(std::string_view word, const auto& commands,
                            const char* kind = "workload or command") {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == word) return command;
    names.push_back(command.name);
  }
  if (word.starts_with('-')) {
    throw InputError(
        fmt::format("put a workload or command before {}: {}", word, join(names, ", ")));
  }
  if (external::language_of(std::string(word))) {
    throw InputError(
        fmt::format("only a Python file can be a workload; give {0} as an implementation, as in "
                    "'bench matmul --impl {0}'",
                    word));
  }
  throw InputError(fmt::format("unknown {} '{}'; {}", kind, word, suggest(word, names)));
}

[[noreturn]] void refuse_extra(const std::string& word, const Command& command,
                               const std::string& name) {
  std::vector<std::string> flags;
  for (const Option& option : command.options) flags.push_back(flag_name(option.name));
  const std::string flag = word.substr(0, word.find('='));
  const std::string meant = closest(flag, flags);
  if (command.wraps && !word.starts_with('-'))
    throw InputError(
        fmt::format("unexpected argument '{}'; a command to run goes last, after --", word));
  throw InputError(fmt::format(
      "{} '{}'; {}", word.starts_with('-') ? "unknown option" : "unexpected argument", flag,
      meant.empty() ? fmt::format("see '{} --help'", name)
                    : fmt::format("did you mean '{}'?", meant)));
}

Arguments collect(const Command& command, const Given& given) {
  Arguments arguments;
  for (const Option& option : command.options) {
    const auto found = given.find(option.name);
    if (found == given.end()) continue;
    for (const std::string& value : found->second) {
      if (!option.takes_flags && (value.empty() || value.starts_with("--"))) {
        throw InputError(fmt::format("{} needs a value", flag_name(option.name)));
      }
    }
    arguments.options[option.name] =
        option.is_list ? join(found->second, ",") : found->second.back();
  }
  return arguments;
}

// False if the words ask for help.
bool parse(CLI::App& app, const Words& words) {
  try {
    app.allow_extras()->parse(Words(words.rbegin(), words.rend()));
    return true;
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::RequiredError&) {
    return true;  // `check_operands` has more to say about it.
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
}

std::vector<std::reference_wrapper<const Command>> commands_in(
    const std::vector<CommandGroup>& groups) {
  std::vector<std::reference_wrapper<const Command>> commands;
  for (const CommandGroup& group : groups)
    commands.insert(commands.end(), group.commands.begin(), group.commands.end());
  return commands;
}

int without_a_command(std::string_view word, const std::vector<CommandGroup>& groups) {
  if (word.empty()) {
    write_error_stream(program_help(groups, standard_error().width));
    return kBadInput;
  }
  if (word != "--version" && word != "--help" && word != "-h")
    find_command(word, commands_in(groups));
  print(word == "--version" ? fmt::format("bench {}\n", runner::kVersion)
                            : program_help(groups, standard_output().width));
  return kDone;
}

// The place of the word that is neither an option nor the value of one, after `skipped` such words.
Words::const_iterator find_operand(const Words& words, const Command& command,
                                   std::size_t skipped) {
  const auto is_switch_of = [](const Command& owner, const std::string& word) {
    return std::ranges::any_of(owner.options, [&](const Option& option) {
      return option.value_name.empty() &&
             (word == flag_name(option.name) || word == std::string{'-', option.letter});
    });
  };
  const auto is_switch = [&](const std::string& word) {
    return word == "-h" || word == "--help" || is_switch_of(command, word) ||
           std::ranges::any_of(command.forms,
                               [&](const Command& form) { return is_switch_of(form, word); });
  };
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (!word->starts_with('-')) {
      if (skipped-- == 0) return word;
      continue;
    }
    const bool has_value =
        word->starts_with("--") ? word->find('=') != std::string::npos : word->size() > 2;
    if (!has_value && !is_switch(*word) && word + 1 != words.end()) ++word;
  }
  return words.end();
}

// The place of the word that chooses one of the command's forms, if there is one.
Words::const_iterator find_form(const Words& words, const Command& command) {
  if (command.forms.empty()) return words.end();
  if (!command.operands_for) return find_operand(words, command, 0);
  const auto has = [&](const std::string& name) {
    return std::ranges::any_of(words, [&](const std::string& word) {
      return word.substr(0, word.find('=')) == flag_name(name);
    });
  };
  const std::vector<Operand> wanted = command.operands_for(has);
  if (wanted.back().name != "SUITE") return words.end();
  auto word = find_operand(words, command, wanted.size() - 1);
  if (word == words.end() && has("help")) word = find_operand(words, command, 0);
  const bool is_workload =
      word != words.end() &&
      (is_workload_file(*word) || std::ranges::count(command.forms, *word, &Command::name) > 0);
  return is_workload ? word : words.end();
}

void check_operands(const Arguments& arguments, const Command& command, const std::string& name) {
  const Words& operands = arguments.operands;
  const std::vector<Operand> wanted =
      command.operands_for
          ? command.operands_for([&](const std::string& option) { return arguments.has(option); })
          : command.operands;
  if (operands.size() < wanted.size()) {
    Words names;
    for (const Operand& operand : wanted) names.push_back(operand.name);
    throw InputError(fmt::format("{} is missing; the command is '{} {}'", names[operands.size()],
                                 name, join(names, " ")));
  }
  if (operands.size() > wanted.size() && (wanted.empty() || !wanted.back().name.ends_with("...")))
    refuse_extra(operands[wanted.size()], command, name);
}

int enter_command(const Command& command, const std::string& name, Words words,
                  const runner::Invocation& invocation) {
  Words wrapped;
  if (const auto mark = std::ranges::find(words, "--"); command.wraps && mark != words.end()) {
    wrapped.assign(mark + 1, words.end());
    words.erase(mark, words.end());
  }
  if (const auto word = find_form(words, command); word != words.end() && wrapped.empty()) {
    const std::string full_name = name + " " + *word;
    const Command form = is_workload_file(*word)
                             ? command.make_form(open_workload_file(*word, find_tools(words)))
                             : find_command(*word, command.forms, "workload");
    words.erase(word);
    return enter_command(form, full_name, words, invocation);
  }
  CLI::App app(command.summary, name);
  Given given;
  declare(app, command, given);
  if (!parse(app, words)) {
    print(command_help(command, name, standard_output().width));
    return kDone;
  }

  Arguments arguments = collect(command, given);
  arguments.invocation = invocation;
  // A workload's own parameter of that name takes the option's place.
  if (std::ranges::any_of(command.options, [](const Option& option) {
        return option.name == "label" && option.yields_to_parameter;
      }))
    arguments.invocation.label = arguments.get("label");
  for (const CLI::Option* option : app.get_options()) {
    if (!option->get_positional()) continue;
    for (const std::string& word : option->results()) arguments.operands.push_back(word);
  }
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (word.starts_with('-')) refuse_extra(word, command, name);
    arguments.operands.push_back(word);
  }
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_lnames().empty()) continue;
    std::string given_name = option->get_lnames().front();
    std::ranges::replace(given_name, '-', '_');
    std::erase(arguments.invocation.option_order, given_name);
    arguments.invocation.option_order.push_back(given_name);
  }
  check_operands(arguments, command, name);
  arguments.wrapped = wrapped;
  return command.run(arguments);
}

int parse_and_run(int argc, const char* const* argv, const std::vector<CommandGroup>& groups,
                  const BuildInfo& build) {
  if (argc < 2 || argv[1][0] == '-') return without_a_command(argc < 2 ? "" : argv[1], groups);
  const std::string chosen = argv[1];
  const Words words(argv + 2, argv + argc);
  const Command command = is_workload_file(chosen)
                              ? workload_command(open_workload_file(chosen, find_tools(words)))
                              : find_command(chosen, commands_in(groups));
  return enter_command(command, "bench " + chosen, words, {build, Words(argv, argv + argc)});
}

bool is_wrapping(const Words& words, const std::vector<CommandGroup>& groups) {
  const auto mark = std::ranges::find(words, "--");
  return words.end() - mark > 1 &&
         std::ranges::any_of(commands_in(groups), [&](const Command& command) {
           return command.wraps && command.name == words[1];
         });
}

}  // namespace

int dispatch(int argc, const char* const* argv, const std::vector<CommandGroup>& groups,
             const BuildInfo& build) {
  return with_errors_reported([&] { return parse_and_run(argc, argv, groups, build); },
                              is_wrapping({argv, argv + argc}, groups));
}

}  // namespace bench::cli
