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

Site site_in(const fs::path& folder, const fs::path& top, const git::Repository& repository) {
  Site site;
  site.locate = [top, repository](const std::string& path) -> std::string {
    const std::optional<fs::path> relative = repository.inside(path);
    return relative ? (top / *relative).lexically_normal() : fs::absolute(path);
  };
  process::Launch& launch = site.surroundings;
  launch.folder = site.locate(fs::current_path());
  launch.unset = git::repository_variables();
  // After `pip install -e`, both sides would otherwise import the package from the user's tree.
  std::vector<std::string> imports{top, top / "src",
                                   std::string(environment_variable("PYTHONPATH"))};
  std::erase(imports, "");
  launch.set = {{"PWD", launch.folder},
                {"PYTHONPATH", join(imports, ":")},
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
}

std::vector<std::string> files_named(const git::Repository& repository,
                                     std::vector<std::string> paths,
                                     const std::vector<std::string>& commands) {
  for (std::string command : commands) {
    const auto ends_a_word = [](char letter) {
      return std::string_view("\t\n;&|()<>'\"=").find(letter) != std::string_view::npos;
    };
    std::ranges::replace_if(command, ends_a_word, ' ');
    append(split(command, ' '), paths);
  }
  std::set<fs::path> named;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) named.insert(repository.inside(path).value_or(""));
  }
  std::vector<std::string> files = repository.working_files();
  std::erase_if(files, [&](const std::string& file) { return !named.contains(file); });
  return files;
}

}  // namespace bench::studies
