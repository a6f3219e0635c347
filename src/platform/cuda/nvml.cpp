#include "platform/cuda/nvml.hpp"

#include <dlfcn.h>

namespace bench::platform {

Nvml::Nvml()
    : lookup_([](const char* name) {
        static void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
        return library != nullptr ? dlsym(library, name) : nullptr;
      }) {}

std::string Nvml::describe(int status) const {
  auto* text = reinterpret_cast<const char* (*)(int)>(lookup_("nvmlErrorString"));
  return text != nullptr ? text(status) : "error " + std::to_string(status);
}

}  // namespace bench::platform
