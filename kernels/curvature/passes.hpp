// The passes over whole layers that the Gauss-Newton product needs besides its matrix products.
#pragma once

#include <functional>
#include <string>

#include "kernels/common/portable.hpp"
#include "kernels/curvature/schedule.hpp"
#include "kernels/gemm/gemm.hpp"

namespace bench::kernels {

BENCH_PORTABLE inline float gated(float value, Gate gate, float cached) {
  return value * (gate == Gate::slope ? cached * (1 - cached) : cached);
}

/// The rest of an update, once its matrix products are done:
///   c = gate(gates) * (the sum of the addends, the outer products and the dot products)
/// Each list ends at its first null entry.
struct Combine {
  /// The outer product of `column` [rows] and `row` [columns]. A null column means all ones.
  struct Outer {
    const float* column;
    const float* row;
  };

  /// The product of `matrix` [rows, depth] and `vector` [depth], for a c that has one column.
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
  const float* addends[kMostTerms];  ///< Each has c's shape. Only the first may be c itself.
  Outer outers[kMostTerms];
  Dot dots[kMostTerms];
  bool opens_run;  ///< Whether this is the first kernel of a Gauss-Newton product.
};

/// The steps of a recurrent layer. Each repeat computes
///   c = slope(gates) * (c, if `keep`, + bias + column * row + previous * matrix)
/// where `previous` is the matrix at the address c - step. Then c and gates advance by `step`, and
/// `column` by as many rows.
struct Walk {
  float* c;
  const float* gates;
  const float* matrix;
  std::int64_t rows;
  std::int64_t width;
  std::int64_t step;
  std::int64_t repeats;
  bool keep;
  const float* bias;  ///< These three may be null.
  const float* column;
  const float* row;
};

/// A weighted sum of a matrix's rows. The rows are divided into `slices`, and each slice gives one
/// row of `partials`. If `weights` is null, every weight is 1.
struct RowSum {
  const float* weights;
  const float* matrix;
  float* partials;  ///< [slices, columns]
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t slices;
};

/// The `length` values of the gradient from `offset` on, given as `count` partial gradients that
/// are stored consecutively and are still to be summed.
struct Segment {
  const float* partials;
  std::int64_t count;
  std::int64_t offset;
  std::int64_t length;
};

/// One device's kernels for these passes.
struct CurvaturePasses {
  /// Runs the combines in order. They all have the same number of rows, and each row depends only
  /// on the same row of the earlier combines, so a kernel may take one row through all of them.
  std::function<void(const std::vector<Combine>&)> combine;
  std::function<void(const Walk&)> walk;
  std::function<void(const std::vector<RowSum>&)> sum_rows;

  /// Writes Gv.
  std::function<void(const Curvature&, const std::vector<Segment>&)> finish;
};

/// A callback that receives the name of each stage of a product when that stage starts.
using StageMarker = std::function<void(const char*)>;
using CurvatureKernel = std::function<void(const Curvature&, const StageMarker&)>;

struct PreparedCurvature {
  CurvatureKernel run;  ///< Empty if this device cannot run it.

  /// If the constants have been prepared in advance, this does so again.
  std::function<void()> prepare_constants{};
};

/// A way to compute the whole product in a few launches, which suits only some networks.
struct FusedCurvature {
  std::string name;
  Arithmetic arithmetic;
  std::int64_t workspace_floats;

  /// Of the product's operands, this uses only the weights and the cache.
  std::function<PreparedCurvature(const Curvature&, float* workspace, void* stream)> prepare;
};

}  // namespace bench::kernels
