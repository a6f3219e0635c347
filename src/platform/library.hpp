#pragma once

#include <string>

#include "model/machine.hpp"

namespace bench::platform {

/// A library that is loaded on first use, so that the program starts quickly and runs where
/// the library is missing. It stays loaded.
class Library {
 public:
  /// Looks for `file` on the loader's path, then in the CUDA toolkit and the conda environment.
  /// Throws `UnavailableError`.
  Library(std::string name, const std::string& file);

  template <class Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

  /// Makes the library appear in `loaded_libraries`.
  void report_version(const std::string& version) const;

 private:
  [[nodiscard]] void* address(const char* symbol) const;

  std::string name_;
  void* handle_ = nullptr;
};

/// Declares a member that points to the function `name`, in a class that has a `library_`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared
#define BENCH_LOAD(name) decltype(&::name) name = library_.find<decltype(::name)>(#name)

const LibraryVersions& loaded_libraries();

}  // namespace bench::platform
