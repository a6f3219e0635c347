// Copies of a repository's files, to build and run without touching the user's own.
//
// Each copy is a small repository that borrows the original's objects and tags, so a build that
// asks git for a version still works. Submodules are copied too if the user has checked them out.
#pragma once

#include <filesystem>
#include <string>

#include "git/repository.hpp"

namespace bench::git {

/// Writes the files of `commit` into the folder `to`.
void copy_commit(const Repository& repository, const std::string& commit,
                 const std::filesystem::path& to);

/// The same for the files as they are now, committed or not, apart from those that git ignores.
void copy_working_tree(const Repository& repository, const std::filesystem::path& to);

/// Copies one file or link of the working tree, given as a path from the top. A file keeps its
/// date, so that a build does not take a product of an earlier one to be up to date.
void copy_working_file(const Repository& repository, const std::filesystem::path& file,
                       const std::filesystem::path& to);

}  // namespace bench::git
