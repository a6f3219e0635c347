#include "platform/cuda/cudnn.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace bench::platform {

Cudnn::Cudnn() : library_("cuDNN", fmt::format("libcudnn.so.{}", CUDNN_MAJOR)) {
  const auto part = [&](libraryPropertyType which) {
    int value = 0;
    check(cudnnGetProperty(which, &value), "cudnnGetProperty");
    return value;
  };
  library_.report_version(
      fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL)));
}

const Cudnn& Cudnn::get() {
  static const Cudnn library;
  return library;
}

void Cudnn::check(cudnnStatus_t status, const char* call) const {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuDNN error in {}: {}", call, cudnnGetErrorString(status)));
}

}  // namespace bench::platform
