#include "workloads/matmul/reference.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/common/integer.hpp"
#include "kernels/gemm/cpu.hpp"

namespace bench::workloads {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Indices = std::vector<std::int64_t>;

constexpr std::int64_t kProductBlock = 384;

// Multiply-adds that a sample may take.
constexpr double kProductCheckBudget = 2.2e9;
constexpr std::int64_t kFewestLines = 16;

Eigen::Map<const Matrix<float>> view(const Array& matrix) {
  return {matrix.data<float>(), matrix.shape()[0], matrix.shape()[1]};
}

Indices every(std::int64_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

Indices block_of(const Indices& indices, std::int64_t first) {
  return {indices.begin() + first,
          indices.begin() + std::min(first + kProductBlock, std::ssize(indices))};
}

// Calls `take(row, column, values)` for each run of neighbours among the given rows and columns of
// a * b. Working a block at a time spares making float64 copies of the operands.
template <class Take>
void multiply(const Array& a, const Array& b, const Indices& all_rows, const Indices& all_columns,
              const Take& take) {
  const std::int64_t k = a.shape()[1];
  const std::int64_t down = kernels::ceil_div(std::ssize(all_rows), kProductBlock);
  const std::int64_t across = kernels::ceil_div(std::ssize(all_columns), kProductBlock);
#pragma omp parallel for ordered schedule(static, 1) if (down * across > 1)
  for (std::int64_t block = 0; block < down * across; ++block) {
    const Indices rows = block_of(all_rows, block / across * kProductBlock);
    const Indices columns = block_of(all_columns, block % across * kProductBlock);
    Matrix<double> c = Matrix<double>::Zero(std::ssize(rows), std::ssize(columns));
    Matrix<double> left;
    Matrix<double> right;
    for (std::int64_t p = 0; p < k; p += kProductBlock) {
      const auto depth = Eigen::seqN(p, std::min(kProductBlock, k - p));
      left = view(a)(rows, depth).cast<double>();
      right = view(b)(depth, columns).cast<double>();
      kernels::cpu::add_product_in_float64(left.data(), right.data(), c.data(), c.rows(), c.cols(),
                                           left.cols());
    }
    const bool adjacent = columns.back() - columns.front() + 1 == c.cols();
    const std::int64_t run = adjacent ? c.cols() : 1;
#pragma omp ordered
    for (std::int64_t at = 0; at < c.size(); at += run) {
      take(rows[at / c.cols()], columns[at % c.cols()], std::span(c.data() + at, run));
    }
  }
}

Indices sample(const Random& random, std::int64_t count, double fmas_per_line) {
  const auto affordable = static_cast<std::int64_t>(kProductCheckBudget / 2 / fmas_per_line);
  Indices lines(std::min(count, std::max(affordable, kFewestLines)));
  for (std::int64_t i = 0; i < std::ssize(lines); ++i) {
    lines[i] = random.stratified(i, std::ssize(lines), count);
  }
  return lines;
}

}  // namespace

Array transposed(const Array& matrix) {
  constexpr std::int64_t kTile = 32;
  const std::int64_t rows = matrix.shape()[0];
  const std::int64_t columns = matrix.shape()[1];
  Array result(DType::float32, {columns, rows});
  const auto* from = matrix.data<float>();
  auto* to = result.data<float>();
  for (std::int64_t first = 0; first < rows; first += kTile) {
    for (std::int64_t j = 0; j < columns; ++j) {
      for (std::int64_t i = first; i < std::min(first + kTile, rows); ++i) {
        to[j * rows + i] = from[i * columns + j];
      }
    }
  }
  return result;
}

void multiply_in_float64(const Array& a, const Array& b, double* c) {
  const std::int64_t n = b.shape()[1];
  multiply(a, b, every(a.shape()[0]), every(n),
           [&](std::int64_t row, std::int64_t column, std::span<const double> values) {
             std::copy(values.begin(), values.end(), c + row * n + column);
           });
}

void verify_product(Coverage coverage, const Random& random, Verifier& verifier) {
  const Array& a = verifier.input("a");
  const Array& b = verifier.input("b");
  const std::int64_t m = a.shape()[0];
  const std::int64_t n = b.shape()[1];
  const auto expect = [&](std::int64_t row, std::int64_t column, std::span<const double> values) {
    verifier.expect("c", row * n + column, values);
  };
  if (coverage == Coverage::full ||
      static_cast<double>(a.size()) * static_cast<double>(n) <= kProductCheckBudget) {
    return multiply(a, b, every(m), every(n), expect);
  }
  const Indices rows = sample(random, m, static_cast<double>(b.size()));
  Indices other_rows = every(m);
  std::erase_if(other_rows, [&](std::int64_t row) {
    return std::binary_search(rows.begin(), rows.end(), row);
  });
  multiply(a, b, rows, every(n), expect);
  multiply(a, b, other_rows, sample(random, n, static_cast<double>(a.size())), expect);
}

}  // namespace bench::workloads
