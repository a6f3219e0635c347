// What the GPU in use can do. Every choice of kernel that depends on the card asks here.
#pragma once

#include <algorithm>
#include <map>

#include "platform/cuda/check.hpp"

namespace bench::platform {

/// While one of these exists, `cuda_attribute` reports at most `most` for the attribute. Tests use
/// it to make the choices of an older or smaller card on the card that they have. The card itself
/// is not changed.
class AttributeCap {
 public:
  AttributeCap(cudaDeviceAttr attribute, int most) : attribute_(attribute) {
    caps()[attribute] = most;
  }
  ~AttributeCap() { caps().erase(attribute_); }
  AttributeCap(const AttributeCap&) = delete;
  AttributeCap& operator=(const AttributeCap&) = delete;

  static int applied(cudaDeviceAttr attribute, int value) {
    const auto cap = caps().find(attribute);
    return cap == caps().end() ? value : std::min(value, cap->second);
  }

 private:
  static std::map<cudaDeviceAttr, int>& caps() {
    static std::map<cudaDeviceAttr, int> all;
    return all;
  }

  cudaDeviceAttr attribute_;
};

/// An attribute of the GPU in use.
inline int cuda_attribute(cudaDeviceAttr attribute) {
  int ordinal = 0;
  int value = 0;
  check_cuda(cudaGetDevice(&ordinal), "cudaGetDevice");
  check_cuda(cudaDeviceGetAttribute(&value, attribute, ordinal), "cudaDeviceGetAttribute");
  return AttributeCap::applied(attribute, value);
}

}  // namespace bench::platform
