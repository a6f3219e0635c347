#include "git/copies.hpp"

#include <fmt/core.h>

#include "bench/errors.hpp"
#include "files/output_file.hpp"
#include "process/interrupt.hpp"

namespace bench::git {
namespace {

namespace fs = std::filesystem;

bool is_checked_out(const fs::path& submodule) { return fs::exists(submodule / ".git"); }

// Makes `to` a repository whose HEAD is `commit`, and whose index and files are still empty.
Repository borrowing_repository(const Repository& original, const std::string& commit,
                                const fs::path& to) {
  const auto path_of = [&](const char* name) {
    return original.top() / original.run({"rev-parse", "--git-path", name});
  };
  original.run({"init", "--quiet", "--template=",
                "--object-format=" + original.run({"rev-parse", "--show-object-format"}), to});
  OutputFile(to / ".git/objects/info/alternates").write(path_of("objects").string() + "\n");
  if (const fs::path shallow = path_of("shallow"); fs::exists(shallow))
    fs::copy_file(shallow, to / ".git/shallow");
  OutputFile(to / ".git/packed-refs").write_in_pieces([&](const TextSink& sink) {
    const std::string tags =
        original.run({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
    if (!tags.empty()) sink(tags + "\n");
  });
  Repository copy(to);
  copy.run({"update-ref", "--no-deref", "HEAD", commit});
  return copy;
}

void copy_submodules(const Repository& repository, const std::string& commit, const fs::path& to) {
  const std::string start = "160000 commit ";  // Its hash, a tab and its path follow.
  for (const std::string& entry : zero_separated(repository.run({"ls-tree", "-rz", commit}))) {
    if (!entry.starts_with(start)) continue;
    const std::size_t tab = entry.find('\t');
    const std::string path = entry.substr(tab + 1);
    if (!is_checked_out(repository.top() / path)) continue;
    try {
      const Repository submodule(repository.top() / path);
      copy_commit(submodule, submodule.commit_of(entry.substr(start.size(), tab - start.size())),
                  to / path);
    } catch (const InputError& error) {
      throw InputError(fmt::format("in the submodule {}: {}", path, error.what()));
    }
  }
}

}  // namespace

void copy_commit(const Repository& repository, const std::string& commit, const fs::path& to) {
  borrowing_repository(repository, commit, to);
  // The original writes the files, since only it knows its filters, such as Git LFS, and where to
  // fetch what a partial clone lacks. The index and the working tree that it uses are the copy's.
  repository.run({"read-tree", "--reset", "-u", "--no-recurse-submodules", commit},
                 {{"GIT_INDEX_FILE", to / ".git/index"},
                  {"GIT_WORK_TREE", to},
                  {"GIT_DIR", repository.run({"rev-parse", "--absolute-git-dir"})}});
  copy_submodules(repository, commit, to);
}

void copy_working_tree(const Repository& repository, const fs::path& to) {
  borrowing_repository(repository, repository.commit_of("HEAD"), to).run({"read-tree", "HEAD"});
  for (const std::string& file : repository.working_files()) {
    if (process::interrupted()) return;
    const fs::path source = repository.top() / file;
    const fs::file_status status = fs::symlink_status(source);
    if (fs::is_directory(status)) {
      if (is_checked_out(source)) copy_working_tree(Repository(source), to / file);
    } else if (fs::exists(status)) {
      copy_working_file(repository, file, to);
    }
  }
}

void copy_working_file(const Repository& repository, const fs::path& file, const fs::path& to) {
  fs::create_directories((to / file).parent_path());
  fs::copy(repository.top() / file, to / file,
           fs::copy_options::copy_symlinks | fs::copy_options::skip_existing);
  if (!fs::is_symlink(to / file))
    fs::last_write_time(to / file, fs::last_write_time(repository.top() / file));
}

}  // namespace bench::git
