// One update of a schedule (see schedule.hpp), on one thread.
#pragma once

#include <array>

#include "kernels/curvature/schedule.hpp"

namespace bench::kernels::cpu {

/// An `Update` whose `Place`s have been resolved to pointers and strides.
struct ResolvedUpdate {
  struct Product {
    const float* a;
    std::int64_t per_row;
    std::int64_t per_depth;
    const float* b;
    std::int64_t depth;
    const float* strips = nullptr;  ///< A copy of b by `pack_strips`, if there is one.
  };

  float* c;
  std::int64_t rows;
  std::int64_t columns;
  bool keep;
  Gate gate;
  const float* gates;
  int count = 0;
  std::array<Product, kMostTerms> products{};
};

void apply_update(const ResolvedUpdate& job);

/// Copies a row-major matrix as [strip of columns][depth][width of a strip], which is the order in
/// which `apply_update` reads it. As it is stored, a strip falls in only a few sets of the L1
/// cache.
void pack_strips(const float* b, std::int64_t depth, std::int64_t columns, float* strips);

}  // namespace bench::kernels::cpu
