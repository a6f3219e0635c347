#include "cli/paths.hpp"

#include <set>

#include "external/implementations.hpp"
#include "files/path_list.hpp"
#include "text/strings.hpp"

namespace bench::cli {

std::optional<OutputFile> Paths::writes(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) return std::nullopt;
  is_dry_run_ = is_dry_run_ || arguments.has("dry_run");
  written_.emplace_back(flag_name(option), arguments.get(option));
  return OutputFile(arguments.get(option));
}

void Paths::add_arrays(const Description& workload, const Arguments& arguments) {
  if (arguments.has("input")) {
    for (const std::string& path : split_paths(arguments.get("input"))) reads("--input", path);
  }
  if (!workload.file.empty()) reads("the workload", workload.file);
  for (const std::string& word : external::split_implementations(arguments.get("impl"))) {
    if (const auto path = external::file_in(word)) reads("--impl", *path);
  }
  for (const Parameter& parameter : workload.parameters) {
    if (parameter.kind == Parameter::Kind::file && arguments.has(parameter.name))
      reads(flag_name(parameter.name), arguments.get(parameter.name));
  }
  for (const char* option : {"save_input", "save_output"}) {
    const std::optional<OutputFile> file = writes(arguments, option);
    if (file && file->is_stream()) file->fail("it is not a regular file");
  }
}

void Paths::check() const {
  std::set earlier(read_.begin(), read_.end());
  for (const auto& written : written_) {
    const OutputFile file(written.second);
    for (const auto& [role, path] : earlier) {
      if (file.is_same_as(path)) file.fail("it is also the file of " + role);
    }
    file.check();
    if (!is_dry_run_) file.claim();
    earlier.insert(written);
  }
}

std::optional<OutputFile> checked_out_file(const Arguments& arguments) {
  Paths paths;
  std::optional<OutputFile> file = paths.writes(arguments, "out");
  paths.check();
  return file;
}

}  // namespace bench::cli
