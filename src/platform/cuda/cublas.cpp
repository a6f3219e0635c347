#include "platform/cuda/cublas.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace bench::platform {

CublasLt::CublasLt() : library_("cuBLAS", fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR)) {
  const std::size_t version = cublasLtGetVersion();
  library_.report_version(
      fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100));
}

const CublasLt& CublasLt::get() {
  static const CublasLt library;
  return library;
}

void CublasLt::check(cublasStatus_t status, const char* call) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("cuBLAS error in {}: {}", call, cublasLtGetStatusString(status)));
}

}  // namespace bench::platform
