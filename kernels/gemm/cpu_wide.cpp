// Computes c = a * b for float64 matrices (see gemm.hpp). The FMA rate bounds the speed.
//
// Each thread takes a share of c's rows or of its columns. It copies blocks of the operands into
// row-major buffers that stay in its cache, which also undoes a transposition, and multiplies those
// with `add_product_in_float64`.
#include <algorithm>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/gemm/cpu.hpp"

namespace bench::kernels::cpu {
namespace {

constexpr std::int64_t kWideRows = 192;
constexpr std::int64_t kWideColumns = 256;
constexpr std::int64_t kWideDepth = 192;
constexpr std::int64_t kDoublesPerThread =
    kWideDepth * (kWideRows + kWideColumns) + kWideRows * kWideColumns;

// `stride` is that of the operand as it is stored.
void copy_block(const double* operand, bool transposed, std::int64_t stride, Range rows,
                Range columns, double* to) {
  constexpr std::int64_t kLineValues = 8;
  if (!transposed) {
    for (std::int64_t i = rows.begin; i < rows.end; ++i)
      to = std::copy_n(operand + i * stride + columns.begin, columns.length(), to);
    return;
  }
  for (std::int64_t first = rows.begin; first < rows.end; first += kLineValues) {
    for (std::int64_t j = columns.begin; j < columns.end; ++j) {
      for (std::int64_t i = first; i < std::min(first + kLineValues, rows.end); ++i)
        to[(i - rows.begin) * columns.length() + j - columns.begin] = operand[j * stride + i];
    }
  }
}

void multiply_wide_block(const TypedGemm& product, Range rows, Range columns, double* buffers) {
  const Gemm& shape = product.shape;
  double* left = buffers;
  double* right = left + kWideRows * kWideDepth;
  double* sums = right + kWideDepth * kWideColumns;
  std::fill_n(sums, rows.length() * columns.length(), 0);
  const Range all_depths{0, shape.k};
  for (std::int64_t i = 0; i < all_depths.pieces(kWideDepth); ++i) {
    const Range depths = all_depths.piece(kWideDepth, i);
    copy_block(static_cast<const double*>(product.a), shape.transposed_a, shape.lda(), rows, depths,
               left);
    copy_block(static_cast<const double*>(product.b), shape.transposed_b, shape.ldb(), depths,
               columns, right);
    add_product_in_float64(left, right, sums, rows.length(), columns.length(), depths.length());
  }
  for (std::int64_t i = rows.begin; i < rows.end; ++i, sums += columns.length())
    std::copy_n(sums, columns.length(),
                static_cast<double*>(product.c) + i * shape.n + columns.begin);
}

}  // namespace

std::int64_t float64_workspace_bytes(int threads) {
  return threads * kDoublesPerThread * bytes_of(Element::float64);
}

TypedPlans float64_gemm_plans(const TypedGemm& product, void* workspace, int threads) {
  const Gemm& shape = product.shape;
  const double multiply_adds =
      static_cast<double>(shape.m * shape.n) * static_cast<double>(shape.k);
  const int parts = threads_for(multiply_adds, 1 << 17, threads);
  const auto run = [=] {
    parallel(parts, [&](int part) {
      // A thread has a whole number of the kernel's tiles, which are 6 by at most 16.
      const bool by_rows = shape.m >= shape.n;
      const Range rows = by_rows ? share(shape.m, 6, part, parts) : Range{0, shape.m};
      const Range columns = by_rows ? Range{0, shape.n} : share(shape.n, 16, part, parts);
      for (std::int64_t i = 0; i < rows.pieces(kWideRows); ++i) {
        for (std::int64_t j = 0; j < columns.pieces(kWideColumns); ++j) {
          multiply_wide_block(product, rows.piece(kWideRows, i), columns.piece(kWideColumns, j),
                              static_cast<double*>(workspace) + part * kDoublesPerThread);
        }
      }
    });
  };
  return {{"blocks", Arithmetic::fp64, run}};
}

}  // namespace bench::kernels::cpu
