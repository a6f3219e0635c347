#pragma once

#include <string>

namespace bench::kernels::cpu {

/// The instruction set that the SIMD kernels use on this machine.
std::string simd_target();

std::string highway_version();
std::string onednn_version();

}  // namespace bench::kernels::cpu
