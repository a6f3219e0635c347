#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

#include "analysis/case_labels.hpp"
#include "text/unicode.hpp"

namespace bench::cli {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

bool wants_colour(int descriptor) {
  return is_terminal(descriptor) && environment("NO_COLOR").empty();
}

// If this fails, there is nowhere left to say so.
void write_error_stream(const std::string& text) { std::fputs(text.c_str(), stderr); }

void report_error(const std::string& message) { report_note("error: " + message); }

void report_note(const std::string& message) {
  write_error_stream("bench: " + printable(message) + "\n");
}

void report_warning(const std::string& message) {
  write_error_stream(render::wrap("warning: " + message));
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
