// Computes c += a * b on one thread, for the references. Neither function shares code with the
// kernels that it checks: the plain one checks those of less precision, and the compensated one
// checks float64 kernels.
//
// A strip of b that is two vectors wide is copied to where it stays in the L1 cache. Each tile of c
// under it is then summed in registers. The compensated product also keeps the rounding error of
// each product and each addition, as in the Dot2 algorithm of Ogita, Rump and Oishi. On a CPU
// without FMA, the products' errors come out as zero.
#include <algorithm>

#include "kernels/gemm/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gemm/cpu_float64.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, 8>;
constexpr std::int64_t kDoubleLanes = hn::MaxLanes(Doubles());
constexpr std::int64_t kStripWidth = 2 * kDoubleLanes;
constexpr std::int64_t kStripDepth = 192;
constexpr std::int64_t kTileRows = 6;

// tile = `rows` * `strip`, where each of `rows` points to `depth` values.
void multiply_tile(const double* const* rows, const double* strip, std::int64_t depth,
                   double* tile) {
  const Doubles d;
  hn::Vec<Doubles> sums[2 * kTileRows];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (std::int64_t p = 0; p < depth; ++p) {
    const auto left = hn::Load(d, strip + p * kStripWidth);
    const auto right = hn::Load(d, strip + p * kStripWidth + kDoubleLanes);
#pragma GCC unroll 6
    for (std::int64_t i = 0; i < kTileRows; ++i) {
      const auto factor = hn::Set(d, rows[i][p]);
      sums[2 * i] = hn::MulAdd(factor, left, sums[2 * i]);
      sums[2 * i + 1] = hn::MulAdd(factor, right, sums[2 * i + 1]);
    }
  }
#pragma GCC unroll 12
  for (std::int64_t i = 0; i < 2 * kTileRows; ++i) hn::Store(sums[i], d, tile + i * kDoubleLanes);
}

void add_strips(const double* a, const double* b, double* c, std::int64_t m, std::int64_t n,
                std::int64_t k) {
  HWY_ALIGN double strip[kStripDepth * kStripWidth] = {};
  HWY_ALIGN double tile[kTileRows * kStripWidth];
  for (std::int64_t first = 0; first < k; first += kStripDepth) {
    const std::int64_t depth = std::min(kStripDepth, k - first);
    for (std::int64_t column = 0; column < n; column += kStripWidth) {
      const std::int64_t width = std::min(kStripWidth, n - column);
      for (std::int64_t p = 0; p < depth; ++p)
        std::copy_n(b + (first + p) * n + column, width, strip + p * kStripWidth);
      for (std::int64_t row = 0; row < m; row += kTileRows) {
        // A tile that overhangs c repeats the last row, and only its part within c is kept.
        const double* rows[kTileRows];
        for (std::int64_t i = 0; i < kTileRows; ++i)
          rows[i] = a + std::min(row + i, m - 1) * k + first;
        multiply_tile(rows, strip, depth, tile);
        for (std::int64_t i = 0; i < std::min(kTileRows, m - row); ++i) {
          for (std::int64_t j = 0; j < width; ++j)
            c[(row + i) * n + column + j] += tile[i * kStripWidth + j];
        }
      }
    }
  }
}

// Adds `row` times a strip to `kStripWidth` sums.
void add_row_compensated(const double* row, const double* strip, std::int64_t depth, double* high,
                         double* low) {
  const Doubles d;
  hn::Vec<Doubles> sums[]{hn::Load(d, high), hn::Load(d, high + kDoubleLanes)};
  hn::Vec<Doubles> errors[]{hn::Load(d, low), hn::Load(d, low + kDoubleLanes)};
  const auto add = [&](int i, hn::Vec<Doubles> term) HWY_ATTR {
    const auto sum = hn::Add(sums[i], term);
    const auto taken = hn::Sub(sum, sums[i]);
    const auto lost = hn::Add(hn::Sub(sums[i], hn::Sub(sum, taken)), hn::Sub(term, taken));
    sums[i] = sum;
    return lost;
  };
  for (std::int64_t p = 0; p < depth; ++p) {
    const auto factor = hn::Set(d, row[p]);
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      const auto other = hn::Load(d, strip + p * kStripWidth + i * kDoubleLanes);
      const auto term = hn::Mul(factor, other);
      errors[i] = hn::Add(errors[i], hn::Add(add(i, term), hn::MulSub(factor, other, term)));
    }
  }
  for (int i = 0; i < 2; ++i) {
    hn::Store(add(i, errors[i]), d, low + i * kDoubleLanes);
    hn::Store(sums[i], d, high + i * kDoubleLanes);
  }
}

void add_strips_compensated(const double* a, const double* b, double* high, double* low,
                            std::int64_t m, std::int64_t n, std::int64_t k) {
  HWY_ALIGN double strip[kStripDepth * kStripWidth] = {};
  HWY_ALIGN double own_high[kStripWidth] = {};
  HWY_ALIGN double own_low[kStripWidth] = {};
  for (std::int64_t first = 0; first < k; first += kStripDepth) {
    const std::int64_t depth = std::min(kStripDepth, k - first);
    for (std::int64_t column = 0; column < n; column += kStripWidth) {
      const std::int64_t width = std::min(kStripWidth, n - column);
      for (std::int64_t p = 0; p < depth; ++p)
        std::copy_n(b + (first + p) * n + column, width, strip + p * kStripWidth);
      for (std::int64_t row = 0; row < m; ++row) {
        std::copy_n(high + row * n + column, width, own_high);
        std::copy_n(low + row * n + column, width, own_low);
        add_row_compensated(a + row * k + first, strip, depth, own_high, own_low);
        std::copy_n(own_high, width, high + row * n + column);
        std::copy_n(own_low, width, low + row * n + column);
      }
    }
  }
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(add_strips);
HWY_EXPORT(add_strips_compensated);

void add_product_compensated(const double* a, const double* b, double* high, double* low,
                             std::int64_t m, std::int64_t n, std::int64_t k) {
  HWY_DYNAMIC_DISPATCH(add_strips_compensated)(a, b, high, low, m, n, k);
}

void add_product_in_float64(const double* a, const double* b, double* c, std::int64_t m,
                            std::int64_t n, std::int64_t k) {
  HWY_DYNAMIC_DISPATCH(add_strips)(a, b, c, m, n, k);
}

}  // namespace bench::kernels::cpu
#endif
