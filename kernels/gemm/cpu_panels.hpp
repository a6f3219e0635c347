// The float32 product that matrix products and convolutions share, on one thread.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace bench::kernels::cpu {

/// The rows of c that are computed together.
inline constexpr std::int64_t kPanelRows = 6;

/// c = clamp(a * b + bias), with the old c added first if `adds`. a and c are row-major. b is cut
/// into panels of [depth][width], of which the last is padded with zeros.
struct PanelProduct {
  const float* a;
  std::int64_t a_stride;
  const float* b;
  std::int64_t panel_stride;
  std::int64_t width;  ///< One of `panel_widths`.
  float* c;
  std::int64_t c_stride;

  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;

  /// The panel that is needed after the last one, which is prefetched.
  const float* next_panel = b;

  bool adds = false;
  const float* bias = nullptr;
  float lowest = -INFINITY;
  float highest = INFINITY;
};

/// The widths that suit this CPU's registers, from the narrowest. Each divides `kWidestPanel`.
std::vector<std::int64_t> panel_widths();
inline constexpr std::int64_t kWidestPanel = 64;

/// Each panel is taken down all the rows, so it should fit in the L1 cache and a in the L2 cache.
void multiply_panels(const PanelProduct& product);

}  // namespace bench::kernels::cpu
