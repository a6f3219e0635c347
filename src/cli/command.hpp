#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench::cli {

enum ExitCode {
  kDone = 0,
  kAnswerIsNo = 1,
  kBadInput = 2,
  kUnavailable = 3,
  kCaseFailed = 4,
  kInterrupted = 130,
};

struct Option {
  std::string name;        ///< With underscores. The flag has hyphens instead.
  std::string value_name;  ///< Empty for a switch, whose value is "true".
  std::string help;
  std::string group = "Options";
  bool is_list = false;  ///< Giving it again adds values. Otherwise the last one counts.
  char letter = 0;
};

struct Arguments {
  std::map<std::string, std::string> options;  ///< Only those given.
  std::vector<std::string> command_line;
};

struct Command {
  std::string name;
  std::string summary;
  std::string group;
  std::vector<Option> options;
  std::string footer;
  std::function<int(const Arguments&)> run;
};

}  // namespace bench::cli
