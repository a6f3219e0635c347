#pragma once

#include "kernels/cnn/cnn.hpp"
#include "kernels/common/cpu_parallel.hpp"

namespace bench::kernels::cpu {

/// Our kernels that work along the channels need a multiple of this many, which fills any vector.
inline constexpr int kChannelGrain = 16;

/// Calls `body(image, y, xs, done)` for each stretch of `pixels` that lies in one row of `volume`.
/// The pixels are numbered through the whole batch, and `done` of them come before the stretch.
template <class Body>
[[gnu::always_inline]] inline void for_each_stretch(const Volume& volume, Range pixels,
                                                    const Body& body) {
  for (std::int64_t at = pixels.begin; at < pixels.end;) {
    const std::int64_t row = at / volume.width;
    const std::int64_t x = at % volume.width;
    const Range xs{x, std::min<std::int64_t>(volume.width, x + pixels.end - at)};
    body(row / volume.height, row % volume.height, xs, at - pixels.begin);
    at += xs.length();
  }
}

/// Whether `convolve_depthwise` can run the layer, whose weights it needs `by_tap`.
bool suits_depthwise(const Layer& layer);

/// Computes some `channels` of some output `pixels` on one thread, as the rows of `to`. It
/// always adds a bias, so a layer without one needs zeros.
void convolve_depthwise(const Layer& layer, const LayerOperands& at, Range pixels, Range channels,
                        float* to, std::int64_t to_stride);

}  // namespace bench::kernels::cpu
