#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/errors.hpp"
#include "files/temporary_folder.hpp"
#include "git/repository.hpp"
#include "studies/ab/site.hpp"

namespace bench::studies {

/// How to get from a project's files to something that can be measured.
struct Recipe {
  std::string build;  ///< A shell command, or empty if there is nothing to build.

  /// Files of the working tree, as paths from its top, that a commit gets if it lacks them. So a
  /// new benchmark can measure old code.
  std::vector<std::string> lent{};

  /// Files that the commands name, but that git ignores. A copy has them only if the build makes
  /// them.
  std::vector<std::string> ignored{};
};

class BuildError : public InputError {
 public:
  BuildError(const std::string& message, std::vector<std::string> last_lines)
      : InputError(message), last_lines_(std::move(last_lines)) {}

  /// The end of what the build printed.
  [[nodiscard]] const std::vector<std::string>& last_lines() const { return last_lines_; }

 private:
  std::vector<std::string> last_lines_;
};

/// A commit or the working tree, copied to a temporary folder and built there.
class BuiltRevision {
 public:
  /// Without a commit, it is the working tree. Throws `BuildError`, and what `Repository` does.
  BuiltRevision(const git::Repository& repository, const std::optional<std::string>& commit,
                const Recipe& recipe);

  /// In the copy, at the place that corresponds to the user's current folder.
  [[nodiscard]] const Site& site() const { return site_; }

  /// Those of the recipe's files that this revision lacked, and that its build did not make anew.
  [[nodiscard]] const std::vector<std::string>& borrowed() const { return borrowed_; }

 private:
  TemporaryFolder folder_;
  Site site_;
  std::vector<std::string> borrowed_;
};

/// Its files are those among `paths`, and those that are words of `build` or of `commands`.
Recipe recipe_for(const git::Repository& repository, const std::string& build,
                  std::vector<std::string> paths, std::vector<std::string> commands);

}  // namespace bench::studies
