#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/workload.hpp"
#include "cli/command.hpp"
#include "files/output_file.hpp"

namespace bench::cli {

/// The files of a run. Before any time is spent, it finds one that cannot be written, that would
/// overwrite another of them, or that another run is writing.
class Paths {
 public:
  void reads(const std::string& role, const std::string& path) { read_.emplace_back(role, path); }

  /// Adds the file of the option, if that was given, and returns it.
  std::optional<OutputFile> writes(const Arguments& arguments, const std::string& option);

  /// Adds the code, arrays and weights that a workload's options read and write.
  void add_arrays(const Description& workload, const Arguments& arguments);

  /// Throws `InputError`.
  void check() const;

 private:
  std::vector<std::pair<std::string, std::string>> read_;
  std::vector<std::pair<std::string, std::string>> written_;
  bool is_dry_run_ = false;  // It writes nothing, and so must not keep a real run off its files.
};

/// The `--out` file of a command that has no other files. Throws as `Paths::check` does.
std::optional<OutputFile> checked_out_file(const Arguments& arguments);

}  // namespace bench::cli
