#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench::kernels::cpu {

/// The Highway targets that the SIMD kernels can run here, from the best. There is at least one.
std::vector<std::int64_t> simd_targets();

/// The instruction set that the SIMD kernels use on this machine.
std::string simd_target();

std::string highway_version();
std::string onednn_version();

}  // namespace bench::kernels::cpu
