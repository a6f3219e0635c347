#include "git/repository.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "bench/errors.hpp"
#include "model/append.hpp"
#include "process/captured.hpp"
#include "text/strings.hpp"

namespace bench::git {
namespace {

namespace fs = std::filesystem;

process::Transcript run_git(const fs::path& folder, const std::vector<std::string>& arguments,
                            const std::map<std::string, std::string>& variables = {}) {
  // Git would otherwise refresh the user's index, run their hooks, and leave daemons running.
  std::vector<std::string> words{"git", "--no-optional-locks", "-C", folder};
  for (const char* setting : {"core.hooksPath=/dev/null", "core.fsmonitor=false",
                              "core.splitIndex=false", "maintenance.auto=false"})
    words.insert(words.end(), {"-c", setting});
  append(arguments, words);
  try {
    return process::run_captured(
        {.words = words, .unset = repository_variables(), .set = variables}, INFINITY);
  } catch (const process::StartError& error) {
    throw UnavailableError(error.what());
  }
}

std::string without_line_break(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

const std::vector<std::string>& repository_variables() {
  static const std::vector<std::string> names{"GIT_DIR",        "GIT_WORK_TREE",
                                              "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                                              "GIT_PREFIX",     "GIT_OBJECT_DIRECTORY"};
  return names;
}

Repository::Repository(const fs::path& folder) {
  const process::Transcript answer = run_git(folder, {"rev-parse", "--show-toplevel"});
  if (answer.exit_code != 0)
    throw InputError("this needs the working tree of a git repository, but git says: " +
                     trim(answer.errors));
  top_ = without_line_break(answer.output);
}

std::optional<fs::path> Repository::inside(const fs::path& path) const {
  // A link that is itself in the tree counts as inside, wherever it leads.
  const fs::path whole = fs::absolute(path);
  const fs::path relative = (fs::weakly_canonical(whole.parent_path()) / whole.filename())
                                .lexically_normal()
                                .lexically_relative(top_);
  return *relative.begin() == ".." ? std::nullopt : std::optional(relative);
}

std::string Repository::commit_of(const std::string& revision) const {
  const process::Transcript answer = run_git(
      top_, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (answer.exit_code == 0) return without_line_break(answer.output);
  throw InputError(fmt::format("the repository has no commit '{}'{}", revision, shallow_advice()));
}

std::string Repository::title_of(const std::string& commit) const {
  return run({"log", "-1", "--no-show-signature", "--format=%h (%s)", commit, "--"});
}

void Repository::require_ancestor(const std::string& earlier, const std::string& later) const {
  if (succeeds({"merge-base", "--is-ancestor", earlier, later})) return;
  throw InputError(fmt::format("{} is not an ancestor of {}{}", title_of(earlier), title_of(later),
                               shallow_advice()));
}

std::vector<std::string> Repository::suspects(const std::string& bad,
                                              const std::vector<std::string>& good) const {
  std::vector<std::string> arguments{"rev-list", "--bisect-all", bad, "--not"};
  append(good, arguments);
  arguments.emplace_back("--");
  std::vector<std::string> commits = split(run(arguments), '\n');
  std::erase(commits, "");
  for (std::string& line : commits) line.resize(bad.size());
  return commits;
}

std::vector<std::string> Repository::working_files() const {
  return zero_separated(run({"ls-files", "-z", "--cached", "--others", "--exclude-standard"}));
}

std::string Repository::run(const std::vector<std::string>& arguments,
                            const std::map<std::string, std::string>& variables) const {
  const process::Transcript answer = run_git(top_, arguments, variables);
  if (answer.exit_code == 0) return without_line_break(answer.output);
  throw InputError(fmt::format("git {} failed: {}", arguments.front(), answer.complaint));
}

bool Repository::succeeds(const std::vector<std::string>& arguments) const {
  return run_git(top_, arguments).exit_code == 0;
}

std::string Repository::shallow_advice() const {
  if (run({"rev-parse", "--is-shallow-repository"}) != "true") return "";
  return "; this is a shallow clone, so get the rest of its history with 'git fetch --unshallow', "
         "or another branch with 'git fetch origin NAME:refs/remotes/origin/NAME'";
}

std::vector<std::string> zero_separated(const std::string& output) {
  std::vector<std::string> items;
  std::istringstream stream(output);
  for (std::string item; std::getline(stream, item, '\0');) items.push_back(item);
  return items;
}

}  // namespace bench::git
