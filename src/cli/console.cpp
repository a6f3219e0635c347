#include "cli/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <set>
#include <string_view>

#include "analysis/case_labels.hpp"
#include "files/standard_output.hpp"
#include "model/hosts.hpp"
#include "text/environment.hpp"
#include "text/strings.hpp"
#include "text/unicode.hpp"
#include "text/wrap.hpp"

namespace bench::cli {
namespace {

std::size_t width_of(int descriptor) {
  constexpr std::size_t kNarrowest = 20;
  const std::string_view columns = environment_variable("COLUMNS");
  std::size_t width = 0;
  if (std::from_chars(columns.begin(), columns.end(), width).ptr != columns.end()) width = 0;
  if (winsize size{}; width == 0 && ioctl(descriptor, TIOCGWINSZ, &size) == 0) width = size.ws_col;
  return width == 0 ? render::kDefaultWidth
                    : std::clamp<std::size_t>(width, kNarrowest, UINT16_MAX);
}

render::Output output_for(int descriptor, TextSink write) {
  return {std::move(write), width_of(descriptor),
          is_terminal(descriptor) && environment_variable("NO_COLOR").empty()};
}

}  // namespace

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment_variable("TERM") != "dumb";
}

render::Output standard_output() { return output_for(STDOUT_FILENO, print); }

render::Output standard_error() { return output_for(STDERR_FILENO, write_error_stream); }

// If this fails, there is nowhere left to say so.
void write_error_stream(std::string_view text) { write_all(STDERR_FILENO, text); }

void report_error(const std::string& message) { report_note("error: " + message); }

void report_note(const std::string& message) {
  write_error_stream("bench: " + printable(message) + "\n");
}

void report_output(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) write_error_stream("  " + printable(line) + "\n");
}

void report_warning(const std::string& message) {
  write_error_stream(wrap("warning: " + message, width_of(STDERR_FILENO)));
}

void report_input_arrays(const runner::Plan& plan) {
  std::map<std::string, std::set<std::string>> files_by_remark;
  for (const runner::Job& job : plan.jobs) {
    const std::optional<InputArrays>& arrays = job.planned.input_arrays;
    if (!arrays) continue;
    std::vector<std::string> parts;
    if (!arrays->generated.empty())
      parts.push_back("not in the file, and so generated: " + join(arrays->generated, ", "));
    if (!arrays->ignored.empty()) parts.push_back("ignored: " + name_some(arrays->ignored));
    if (!parts.empty()) files_by_remark[join(parts, "; ")].insert(*job.planned.spec.settings.input);
  }
  for (const auto& [remark, files] : files_by_remark)
    report_note(name_some({files.begin(), files.end()}) + ": arrays " + remark);
}

void report_warnings(const std::vector<Result>& results) {
  const analysis::SuiteLabels labels(analysis::specs_of(results));
  struct Occurrences {
    std::string first;
    int cases = 0;
  };
  std::map<std::string, Occurrences> by_code;
  for (const Result& result : results) {
    for (const Warning& warning : result.warnings) {
      Occurrences& seen = by_code[warning.code];
      if (seen.cases++ == 0) seen.first = labels.name(result.spec) + ": " + warning.message;
    }
  }
  for (const auto& [code, seen] : by_code) {
    const std::string others =
        seen.cases > 1 ? fmt::format(" ({} cases have this warning)", seen.cases) : "";
    report_warning(seen.first + others);
  }
}

}  // namespace bench::cli
