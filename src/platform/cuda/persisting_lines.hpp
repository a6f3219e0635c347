#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "platform/cuda/attributes.hpp"
#include "platform/cuda/check.hpp"

namespace bench::platform {

/// From Ampere on, a program can set part of the L2 cache aside for lines that "persist", which
/// other reads do not evict. The size of that part belongs to the process, and is no setting of the
/// card. One of these lives as long as a case, and undoes what the case did to it.
class PersistingLines {
 public:
  PersistingLines()
      : is_supported_(cuda_attribute(cudaDevAttrMaxPersistingL2CacheSize) > 0),
        usual_bytes_(is_supported_ ? set_aside_bytes() : 0) {}

  ~PersistingLines() {
    if (is_supported_) reset(usual_bytes_);
  }

  PersistingLines(const PersistingLines&) = delete;
  PersistingLines& operator=(const PersistingLines&) = delete;

  /// Lets every line be evicted, and sets nothing aside for the runs that follow. While nothing is
  /// set aside, no line can persist.
  void release() const {
    if (is_supported_ && set_aside_bytes() != 0) reset(0);
  }

 private:
  static std::size_t set_aside_bytes() {
    std::size_t bytes = 0;
    cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize);
    return bytes;
  }

  // Under MPS a process may not change the size. That is no reason to fail a case, and an error in
  // a kernel is reported again by the next call.
  static void reset(std::size_t bytes) {
    cudaCtxResetPersistingL2Cache();
    if (set_aside_bytes() != bytes) cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, bytes);
    cudaGetLastError();
  }

  bool is_supported_;
  std::size_t usual_bytes_;
};

}  // namespace bench::platform
