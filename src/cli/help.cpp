#include "cli/help.hpp"

#include <algorithm>
#include <utility>

#include "text/strings.hpp"
#include "text/unicode.hpp"
#include "text/wrap.hpp"

namespace bench::cli {
namespace {

constexpr const char* kHelpText = "Print this help message and exit";

// Collects entries under titles, in the order in which each title first appears.
class HelpSections {
 public:
  // On a narrow terminal, each entry's text goes below its label.
  HelpSections(std::size_t width, std::size_t text_column)
      : width_(width), text_column_(width >= 60 ? text_column : 6) {}

  void add(const std::string& title, const std::string& label, const std::string& help) {
    auto section = std::ranges::find(sections_, title, &Section::title);
    if (section == sections_.end()) section = sections_.insert(section, {title, ""});
    std::string line = "  " + printable(label);
    if (display_width(line) + 2 > text_column_ && !help.empty())
      section->text += std::exchange(line, "") + "\n";
    for (const std::string& piece : wrap_lines(help, width_ - std::min(width_, text_column_))) {
      if (!piece.empty()) line.append(text_column_ - display_width(line), ' ');
      section->text += std::exchange(line, "") + piece + "\n";
    }
  }

  // A footer's lines keep their indentation, so that it can show an example.
  [[nodiscard]] std::string text(const std::string& summary, const std::string& usage,
                                 const std::string& example, const std::string& footer) const {
    std::string text = wrap(summary, width_, 0) + wrap("Usage: " + usage, width_) +
                       wrap("Example: " + example, width_);
    for (const Section& section : sections_) text += "\n" + section.title + ":\n" + section.text;
    if (!footer.empty()) text += "\n";
    for (std::string_view rest = footer; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      const std::string indent(line.find_first_not_of(' '), ' ');
      for (const std::string& piece : wrap_lines(line, width_ - indent.size()))
        text += indent + piece + "\n";
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
    return text;
  }

 private:
  struct Section {
    std::string title;
    std::string text;
  };

  std::size_t width_;
  std::size_t text_column_;
  std::vector<Section> sections_;
};

}  // namespace

std::string program_help(const std::vector<CommandGroup>& groups, std::size_t width) {
  HelpSections sections(width, 13);
  for (const CommandGroup& group : groups) {
    for (const Command& command : group.commands) {
      sections.add(group.title, command.name, command.summary);
      if (group.shows_examples) sections.add(group.title, "", "$ " + command.example);
    }
  }
  sections.add("Options", "-h,--help", kHelpText);
  sections.add("Options", "--version", "Print the version and exit");
  return sections.text("Times kernels on CPUs and GPUs, and checks every answer.",
                       "bench WORKLOAD|COMMAND [OPTIONS]",
                       "bench matmul --size 256:1024:x2 --impl tuned,mine.cu",
                       "Run 'bench WORKLOAD --help' or 'bench COMMAND --help' for its options. A "
                       "workload can also be "
                       "a Python file of your own, as in 'bench softmax.py'.");
}

std::string command_help(const Command& command, const std::string& name, std::size_t width) {
  HelpSections sections(width, 29);
  std::string usage = name + " [OPTIONS]";
  for (const Operand& operand : command.operands) {
    usage += " " + operand.name;
    sections.add("Positionals", operand.name + " REQUIRED", operand.help);
  }
  sections.add("Options", "-h,--help", kHelpText);
  for (const Option& option : command.options) {
    const std::string letter = option.letter != 0 ? std::string{'-', option.letter, ','} : "";
    const std::string value = option.value_name.empty() ? "" : " " + option.value_name;
    sections.add(option.group, join({letter, flag_name(option.name), value}, ""), option.help);
  }
  return sections.text(command.summary, usage, command.example, command.footer);
}

}  // namespace bench::cli
