#include "platform/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <vector>

#include "bench/errors.hpp"

namespace bench::platform {
namespace {

LibraryVersions& versions() {
  static LibraryVersions loaded;
  return loaded;
}

std::vector<std::string> search_prefixes() {
  std::vector<std::string> prefixes{""};
  const auto add_toolkit = [&](const std::string& root) {
    prefixes.insert(prefixes.end(), {root + "/lib64/", root + "/extras/CUPTI/lib64/"});
  };
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* root = std::getenv(variable)) add_toolkit(root);
  }
  if (const char* root = std::getenv("CONDA_PREFIX"))
    prefixes.push_back(std::string(root) + "/lib/");
  for (const char* folder : {BENCH_CUDA_LIBRARY_DIR, BENCH_CUDNN_LIBRARY_DIR}) {
    if (*folder != '\0') prefixes.push_back(std::string(folder) + "/");
  }
  add_toolkit("/usr/local/cuda");
  return prefixes;
}

}  // namespace

Library::Library(std::string name, const std::string& file) : name_(std::move(name)) {
  std::string first_error;
  for (const std::string& prefix : search_prefixes()) {
    handle_ = dlopen((prefix + file).c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_error.empty()) first_error = dlerror();
  }
  throw UnavailableError(
      fmt::format("{} is unavailable ({}); install it, or add its folder to LD_LIBRARY_PATH", name_,
                  first_error));
}

void* Library::address(const char* symbol) const {
  void* found = dlsym(handle_, symbol);
  if (found == nullptr) throw UnavailableError(fmt::format("this {} lacks {}", name_, symbol));
  return found;
}

void Library::report_version(const std::string& version) const { versions()[name_] = version; }

const LibraryVersions& loaded_libraries() { return versions(); }

}  // namespace bench::platform
