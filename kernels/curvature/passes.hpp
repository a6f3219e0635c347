// The passes over whole layers that the Gauss-Newton product needs besides its matrix products.
#pragma once

#include <functional>

#include "kernels/common/portable.hpp"
#include "kernels/curvature/schedule.hpp"

namespace bench::kernels {

BENCH_PORTABLE inline float gated(float value, Gate gate, float cached) {
  return value * (gate == Gate::slope ? cached * (1 - cached) : cached);
}

/// An update whose matrix products are done. The lists end at their first null.
struct Combine {
  /// column [rows] * row [columns]. A null column is all ones.
  struct Outer {
    const float* column;
    const float* row;
  };

  /// matrix [rows, depth] * vector [depth], where c has one column.
  struct Dot {
    const float* matrix;
    const float* vector;
    std::int64_t depth;
  };

  float* c;
  std::int64_t rows;
  std::int64_t columns;
  Gate gate;
  const float* gates;
  const float* addends[kMostTerms];  ///< Like c. Only the first may be c itself.
  Outer outers[kMostTerms];
  Dot dots[kMostTerms];
  bool opens_run;  ///< Whether it is the first thing that a product does.
};

/// A recurrence: for each repeat, c = slope(gates) * (c + (c - step) * matrix), and both move on.
struct Walk {
  float* c;
  const float* gates;
  const float* matrix;
  std::int64_t rows;
  std::int64_t width;
  std::int64_t step;
  std::int64_t repeats;
};

/// The sum of a matrix's rows, each times its weight (1 if that is null), in slices of the rows.
struct RowSum {
  const float* weights;
  const float* matrix;
  float* partials;  ///< [slices, columns]
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t slices;
};

/// A stretch of the gradient, as the sum of `count` partial ones that lie one after another.
struct Segment {
  const float* partials;
  std::int64_t count;
  std::int64_t offset;
  std::int64_t length;
};

/// A device's kernels for them.
struct CurvaturePasses {
  /// Does them in order. They have as many rows as each other, and a row needs only that row of
  /// those before, so a kernel may take it through them all.
  std::function<void(const std::vector<Combine>&)> combine;
  std::function<void(const Walk&)> walk;
  std::function<void(const std::vector<RowSum>&)> sum_rows;

  /// Writes Gv.
  std::function<void(const Curvature&, const std::vector<Segment>&)> finish;
};

/// Is told the name of each stage of a product as it starts.
using StageMarker = std::function<void(const char*)>;
using CurvatureKernel = std::function<void(const Curvature&, const StageMarker&)>;

}  // namespace bench::kernels
