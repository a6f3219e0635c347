#include "studies/ab/built_revision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "git/copies.hpp"
#include "model/append.hpp"
#include "process/captured.hpp"
#include "text/environment.hpp"
#include "text/strings.hpp"

namespace bench::studies {
namespace {

namespace fs = std::filesystem;

constexpr std::ptrdiff_t kBuildLinesShown = 20;

// After `pip install -e`, both sides would import a package from the user's tree, unless the copy's
// own folders come first. The entries of the user's PYTHONPATH move to the copy too.
std::string python_path_in(const Site& site, const git::Repository& repository) {
  std::vector<fs::path> projects{fs::current_path(), repository.top()};
  for (const fs::path file : repository.working_files()) {
    if (file.filename() == "pyproject.toml" || file.filename() == "setup.py")
      projects.push_back((repository.top() / file).parent_path());
  }
  std::vector<std::string> folders;
  const auto add = [&](const std::string& folder) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  };
  for (const fs::path& project : projects) {
    add(site.locate(project));
    add(site.locate(project / "src"));
  }
  // An entry that git ignores is only in the user's tree, so each is also kept as it is.
  for (const std::string& entry : split(std::string(environment_variable("PYTHONPATH")), ':')) {
    if (entry.empty()) continue;
    add(site.locate(entry));
    add(entry);
  }
  return join(folders, ":");
}

Site site_in(const fs::path& folder, const fs::path& top, const git::Repository& repository) {
  Site site;
  site.locate = [top, repository](const std::string& path) -> std::string {
    const std::optional<fs::path> relative = repository.inside(path);
    return relative ? (top / *relative).lexically_normal() : fs::absolute(path);
  };
  process::Launch& launch = site.surroundings;
  launch.folder = site.locate(fs::current_path());
  launch.unset = git::repository_variables();
  launch.set = {{"PWD", launch.folder},
                {"PYTHONPATH", python_path_in(site, repository)},
                {"BENCH_CACHE_DIR", folder / "cache"}};  // What it compiles is of no use later.
  return site;
}

void run_build(const std::string& command, const Site& site, const std::string& name) {
  const process::Transcript build = process::run_captured(
      site.launch({"/bin/sh", "-c", command}), INFINITY, process::StandardOutput::with_errors);
  if (build.exit_code == 0) return;
  std::vector<std::string> lines = split(build.errors, '\n');
  std::erase(lines, "");
  lines.erase(lines.begin(), lines.end() - std::min(std::ssize(lines), kBuildLinesShown));
  throw BuildError(fmt::format("{} does not build: the --build command {}", name, build.ending),
                   lines);
}

}  // namespace

BuiltRevision::BuiltRevision(const git::Repository& repository,
                             const std::optional<std::string>& commit, const Recipe& recipe) {
  const fs::path folder = fs::canonical(folder_.path());
  const fs::path top = folder / "tree" / repository.top().filename();
  site_ = site_in(folder, top, repository);
  commit ? git::copy_commit(repository, *commit, top) : git::copy_working_tree(repository, top);
  for (const std::string& file : recipe.lent) {
    if (fs::exists(fs::symlink_status(top / file))) continue;
    git::copy_working_file(repository, file, top);
    borrowed_.push_back(file);
  }
  fs::create_directories(site_.surroundings.folder);
  if (!recipe.build.empty())
    run_build(recipe.build, site_, commit ? repository.title_of(*commit) : "the working tree");

  std::erase_if(borrowed_, [&](const std::string& file) {
    std::error_code gone;
    return fs::last_write_time(top / file, gone) !=
           fs::last_write_time(repository.top() / file, gone);
  });
  for (const std::string& file : recipe.ignored) {
    if (fs::exists(top / file)) continue;
    site_.advice = fmt::format(
        "git ignores {}, so it was not copied; make it with --build, or give its absolute path",
        file);
  }
}

Recipe recipe_for(const git::Repository& repository, const std::string& build,
                  std::vector<std::string> paths, std::vector<std::string> commands) {
  commands.push_back(build);
  for (std::string command : commands) {
    const auto ends_a_word = [](char letter) {
      return std::string_view("\t\n;&|()<>'\"=").find(letter) != std::string_view::npos;
    };
    std::ranges::replace_if(command, ends_a_word, ' ');
    append(split(command, ' '), paths);
  }
  Recipe recipe{build};
  const std::vector<std::string> working = repository.working_files();
  for (const std::string& path : std::set(paths.begin(), paths.end())) {
    std::error_code no_file;
    if (!fs::is_regular_file(path, no_file)) continue;
    const std::optional<fs::path> file = repository.inside(path);
    if (!file) continue;
    if (std::ranges::count(working, file->string()) > 0) {
      recipe.lent.push_back(*file);
    } else if (fs::path(path).is_relative()) {
      recipe.ignored.push_back(*file);
    }
  }
  return recipe;
}

}  // namespace bench::studies
