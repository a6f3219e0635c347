#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "model/exit_code.hpp"
#include "runner/run_context.hpp"

namespace bench::cli {

struct Option {
  std::string name;        ///< With underscores. The flag has hyphens instead.
  std::string value_name;  ///< Empty for a switch, whose value is "true".
  std::string help;
  std::string group = "Options";
  bool is_list = false;  ///< Giving it again adds values. Otherwise the last one counts.
  char letter = 0;

  /// A user's workload may have had a parameter of this name before there was such an option, so
  /// the parameter takes its place.
  bool yields_to_parameter = false;

  bool takes_flags = false;  ///< Its value may start with "--".
};

struct Arguments {
  std::map<std::string, std::string> options;  ///< Only those given.
  std::vector<std::string> operands;
  std::vector<std::string> wrapped;  ///< The words after "--".
  runner::Invocation invocation;

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }

  /// The option's text, or `fallback`.
  [[nodiscard]] std::string get(const std::string& name, const std::string& fallback = "") const {
    return has(name) ? options.at(name) : fallback;
  }
};

struct Operand {
  std::string name;  ///< The last may end in "...", for one or more.
  std::string help;
};

/// Whether the command line has an option.
using HasOption = std::function<bool(const std::string& name)>;

/// The operands of a command that takes different ones with different options.
using OperandsFor = std::function<std::vector<Operand>(const HasOption&)>;

struct Command {
  std::string name;
  std::string summary;
  std::string example;  ///< A whole command line.
  std::vector<Option> options;
  std::string footer;
  std::function<int(const Arguments&)> run;
  std::vector<Operand> operands{};

  /// Commands that take this one's place when their name follows its own: one for each workload.
  std::vector<Command> forms{};

  bool wraps = false;  ///< It runs the command that follows "--".

  /// If there is one, it says which operands are wanted, and `operands` are only for the help. The
  /// name of a workload may then take the place of a last operand that is called SUITE.
  OperandsFor operands_for{};

  /// Makes the form for a workload, such as one that is a Python file.
  std::function<Command(const std::shared_ptr<const Workload>&)> make_form{};
};

/// Commands that serve one purpose, which is their heading in the program's help.
struct CommandGroup {
  std::string title;
  std::vector<Command> commands;
  bool shows_examples = true;
};

}  // namespace bench::cli
