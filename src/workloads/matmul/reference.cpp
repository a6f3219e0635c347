#include "workloads/matmul/reference.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "kernels/common/integer.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::workloads {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr std::int64_t kProductBlock = 384;

// The part of a product that a GPU takes at once. It needs about 200 MiB.
constexpr std::int64_t kPanelRows = 2048;
constexpr std::int64_t kPanelColumns = 8192;
constexpr std::int64_t kPanelDepth = 2048;

template <class T>
using View = Eigen::Map<const Matrix<T>>;

// Calls `function` with views of a and b, as float or as double.
template <class Function>
void with_views(const Array& a, const Array& b, const Function& function) {
  const auto view = []<class T>(const Array& matrix, T) {
    return View<T>(matrix.data<T>(), matrix.shape()[0], matrix.shape()[1]);
  };
  if (a.dtype() == DType::float64) return function(view(a, 0.0), view(b, 0.0));
  const std::optional<Array> wide_a = widened(a);
  const std::optional<Array> wide_b = widened(b);
  function(view(wide_a ? *wide_a : a, 0.0F), view(wide_b ? *wide_b : b, 0.0F));
}

// Calls `take(offset, values)` for stretches of a * b, one at a time. Working a block at a time
// spares making float64 copies of the operands.
template <class T, class Take>
void multiply(const View<T>& a, const View<T>& b, const Take& take) {
  const std::int64_t m = a.rows();
  const std::int64_t k = a.cols();
  const std::int64_t n = b.cols();
  const std::int64_t down = kernels::ceil_div(m, kProductBlock);
  const std::int64_t across = kernels::ceil_div(n, kProductBlock);
#pragma omp parallel for ordered schedule(static, 1) if (down * across > 1)
  for (std::int64_t block = 0; block < down * across; ++block) {
    const std::int64_t row = block / across * kProductBlock;
    const std::int64_t column = block % across * kProductBlock;
    Matrix<double> c =
        Matrix<double>::Zero(std::min(kProductBlock, m - row), std::min(kProductBlock, n - column));
    Matrix<double> low;
    if constexpr (std::is_same_v<T, double>) low = c;
    Matrix<double> left;
    Matrix<double> right;
    for (std::int64_t p = 0; p < k; p += kProductBlock) {
      const std::int64_t depth = std::min(kProductBlock, k - p);
      left = a.block(row, p, c.rows(), depth).template cast<double>();
      right = b.block(p, column, depth, c.cols()).template cast<double>();
      if constexpr (std::is_same_v<T, double>) {
        kernels::cpu::add_product_compensated(left.data(), right.data(), c.data(), low.data(),
                                              c.rows(), c.cols(), depth);
      } else {
        kernels::cpu::add_product_in_float64(left.data(), right.data(), c.data(), c.rows(),
                                             c.cols(), depth);
      }
    }
#pragma omp ordered
    for (std::int64_t i = 0; i < c.rows(); ++i)
      take((row + i) * n + column, std::span<const double>(&c(i, 0), c.cols()));
  }
}

// A small product is quick on the CPU, and a thin one takes longer to copy than to compute.
bool suits_a_gpu(DeviceKind device, std::int64_t m, std::int64_t n, std::int64_t k) {
  return device == DeviceKind::cuda && std::min(m, n) >= 256 &&
         static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) >= 4e9;
}

template <class T>
void verify_on_gpu([[maybe_unused]] const View<T>& a, [[maybe_unused]] const View<T>& b,
                   [[maybe_unused]] Verifier& verifier) {
  if constexpr (platform::kHasCuda) {
    const std::int64_t n = b.cols();
    Array panel(DType::float64, {std::min(a.rows(), kPanelRows), std::min(n, kPanelColumns)});
    for (std::int64_t row = 0; row < a.rows(); row += kPanelRows) {
      for (std::int64_t column = 0; column < n; column += kPanelColumns) {
        const std::int64_t rows = std::min(kPanelRows, a.rows() - row);
        const std::int64_t columns = std::min(kPanelColumns, n - column);
        auto* c = panel.data<double>();
        kernels::cuda::multiply_for_reference<T>(
            {a.data() + row * a.cols(), b.data() + column, n, c, rows, columns, a.cols()},
            kPanelDepth);
        // Whole rows follow each other in the output, and a long stretch is compared in parallel.
        const std::int64_t stretch = columns == n ? rows * n : columns;
        for (std::int64_t at = 0; at < rows * columns; at += stretch)
          verifier.expect("c", (row + at / columns) * n + column, std::span(c + at, stretch));
      }
    }
  }
}

template <class T>
void transpose(const T* from, T* to, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t kTile = 32;
#pragma omp parallel for if (rows * columns > 1 << 18)
  for (std::int64_t first = 0; first < rows; first += kTile) {
    for (std::int64_t j = 0; j < columns; ++j) {
      for (std::int64_t i = first; i < std::min(first + kTile, rows); ++i) {
        to[j * rows + i] = from[i * columns + j];
      }
    }
  }
}

}  // namespace

Array transposed(const Array& matrix) {
  const Shape& shape = matrix.shape();
  Array result(matrix.dtype(), {shape[1], shape[0]});
  visit_dtype(matrix.dtype(), [&]<class T>(T) {
    transpose(matrix.data<T>(), result.data<T>(), shape[0], shape[1]);
  });
  return result;
}

std::optional<Array> widened(const Array& matrix) {
  std::optional<Array> result;
  visit_dtype(matrix.dtype(), [&]<class T>(T) {
    if constexpr (kIsHalfFloat<T>) {
      const T* from = matrix.data<T>();
      auto* to = result.emplace(DType::float32, matrix.shape()).data<float>();
#pragma omp parallel for if (matrix.size() > 1 << 16)
      for (std::int64_t i = 0; i < matrix.size(); ++i) to[i] = from[i];
    }
  });
  return result;
}

void multiply_accurately(const Array& a, const Array& b, double* c) {
  with_views(a, b, [&](const auto& left, const auto& right) {
    multiply(left, right,
             [&](std::int64_t offset, auto values) { std::ranges::copy(values, c + offset); });
  });
}

void verify_product(DeviceKind device, Verifier& verifier) {
  with_views(verifier.input("a"), verifier.input("b"), [&](const auto& a, const auto& b) {
    if (suits_a_gpu(device, a.rows(), b.cols(), a.cols())) return verify_on_gpu(a, b, verifier);
    multiply(a, b, [&](std::int64_t offset, auto values) { verifier.expect("c", offset, values); });
  });
}

std::int64_t gpu_reference_bytes(DeviceKind device, const kernels::Gemm& shape, DType dtype) {
  if (!suits_a_gpu(device, shape.m, shape.n, shape.k)) return 0;
  const std::int64_t rows = std::min(shape.m, kPanelRows);
  const std::int64_t columns = std::min(shape.n, kPanelColumns);
  return (dtype == DType::float64 ? 2 : 1) *
         (byte_count(DType::float64, {rows, columns}) +
          byte_count(DType::float32, {rows + columns, std::min(shape.k, kPanelDepth)}));
}

}  // namespace bench::workloads
