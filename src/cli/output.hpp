// Choosing an output format, and printing results in it.
#pragma once

#include <vector>

#include "cli/command.hpp"
#include "render/format.hpp"

namespace bench::cli {

/// The formats that a command offers. The first is its default.
using Formats = std::vector<const render::Format*>;

/// Those that can print one kind of thing, as in `formats_with(&render::Format::comparison)`.
template <class Subject>
Formats formats_with(render::Printer<Subject> render::Format::*printer) {
  Formats formats;
  for (const render::Format& format : render::all_formats()) {
    if (format.*printer != nullptr) formats.push_back(&format);
  }
  return formats;
}

inline Formats result_formats() { return formats_with(&render::Format::results); }

Option format_option(const Formats& formats);

/// Throws `InputError`, naming the option.
const render::Format& read_format(const Arguments& arguments, const Formats& formats);

/// Prints results, and the workloads' summaries of them. Those go to standard error if the format
/// is not for people.
void print_results(const render::ResultList& list, const render::Format& format);

/// Only those summaries, for a run that has printed each result as it came.
void report_summaries(const render::ResultList& list);

}  // namespace bench::cli
