// The user's git repository, through the git program. Nothing here changes it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench::git {

/// The variables by which git's hooks point at a repository. A program that works on a copy must
/// not inherit them.
const std::vector<std::string>& repository_variables();

/// Every failure is an `InputError` with the cause, or an `UnavailableError` if there is no git.
class Repository {
 public:
  /// The one that has this folder.
  explicit Repository(const std::filesystem::path& folder = ".");

  [[nodiscard]] const std::filesystem::path& top() const { return top_; }

  /// The path from the top to a file; empty if the file is outside the working tree.
  [[nodiscard]] std::optional<std::filesystem::path> inside(
      const std::filesystem::path& path) const;

  /// The full hash of the commit that a revision such as "main~2" names.
  [[nodiscard]] std::string commit_of(const std::string& revision) const;

  /// Its short hash and its subject.
  [[nodiscard]] std::string title_of(const std::string& commit) const;

  void require_ancestor(const std::string& earlier, const std::string& later) const;

  /// The commits that lead to `bad` and to none of `good`, with `bad` itself. Those that best cut
  /// them in half come first.
  [[nodiscard]] std::vector<std::string> suspects(const std::string& bad,
                                                  const std::vector<std::string>& good) const;

  /// The tracked files, and the others that git does not ignore, as paths from the top.
  [[nodiscard]] std::vector<std::string> working_files() const;

  /// Runs git with these arguments at the top, and returns its output.
  std::string run(const std::vector<std::string>& arguments,
                  const std::map<std::string, std::string>& variables = {}) const;

  /// The same, for a command that may fail.
  [[nodiscard]] bool succeeds(const std::vector<std::string>& arguments) const;

 private:
  [[nodiscard]] std::string shallow_advice() const;

  std::filesystem::path top_;
};

/// The items of output that git was asked to separate with -z.
std::vector<std::string> zero_separated(const std::string& output);

}  // namespace bench::git
