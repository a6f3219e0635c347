#include "cli/output.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"
#include "render/table/pages.hpp"
#include "render/table/plain_text.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"

namespace bench::cli {
namespace {

std::vector<std::string> format_names(const Formats& formats) {
  std::vector<std::string> names;
  for (const render::Format* format : formats) names.push_back(format->name);
  return names;
}

}  // namespace

Option format_option(const Formats& formats) {
  const std::vector<std::string> names = format_names(formats);
  return {"format", "NAME", join(names, ", ") + " [" + names.front() + "]", "Output"};
}

const render::Format& read_format(const Arguments& arguments, const Formats& formats) {
  const std::string name = arguments.get("format", formats.front()->name);
  for (const render::Format* format : formats) {
    if (format->name == name) return *format;
  }
  throw InputError(
      fmt::format("--format: unknown value '{}'; {}", name, suggest(name, format_names(formats))));
}

void print_results(const render::ResultList& list, const render::Format& format) {
  format.results(list, standard_output());
  if (!format.for_people) report_summaries(list);
}

void report_summaries(const render::ResultList& list) {
  render::write_plain_text(render::summaries_of(list), standard_error());
}

}  // namespace bench::cli
