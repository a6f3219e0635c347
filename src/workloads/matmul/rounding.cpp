#include "workloads/matmul/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace bench::workloads {
namespace {

// The error that is typical of adding in another order, as a share of the sum of the terms' sizes.
constexpr double kReorderingError = 0x1p-25;

// Multiply-adds that the estimate may spend: a few seconds. Beyond that it takes a sample of rows.
constexpr double kEstimateBudget = 4e9;

int dropped_bits(kernels::Arithmetic arithmetic) {
  if (arithmetic == kernels::Arithmetic::bf16) return 16;
  return arithmetic == kernels::Arithmetic::tf32 ? 13 : 0;
}

float rounded_operand(float value, int dropped) {
  const std::uint32_t unit = 1U << dropped;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + unit / 2) & ~(unit - 1));
}

// One order's error may be small by chance, so it is never taken to be under that of reordering.
std::vector<double> errors_of_row(const float* row, const Array& b, int dropped) {
  const std::int64_t n = b.shape()[1];
  std::vector<float> plain(n);
  std::vector<double> exact(n);
  std::vector<double> errors(n);
  for (std::int64_t p = 0; p < b.shape()[0]; ++p) {
    const float* factors = b.data<float>() + p * n;
    const float left = rounded_operand(row[p], dropped);
    for (std::int64_t j = 0; j < n; ++j) {
      const double term = static_cast<double>(row[p]) * factors[j];
      plain[j] += left * rounded_operand(factors[j], dropped);
      exact[j] += term;
      errors[j] += kReorderingError * std::abs(term);
    }
  }
  for (std::int64_t j = 0; j < n; ++j)
    errors[j] = std::max(errors[j], std::abs(plain[j] - exact[j]));
  return errors;
}

}  // namespace

void estimate_product_rounding(kernels::Arithmetic arithmetic, RoundingErrors& errors) {
  const Array& a = errors.input("a");
  const Array& b = errors.input("b");
  const std::int64_t m = a.shape()[0];
  const auto stride = static_cast<std::int64_t>(
      std::ceil(static_cast<double>(m) * static_cast<double>(b.size()) / kEstimateBudget));
#pragma omp parallel for
  for (std::int64_t i = 0; i < m; i += stride) {
    const std::vector<double> row =
        errors_of_row(a.data<float>() + i * a.shape()[1], b, dropped_bits(arithmetic));
#pragma omp critical
    errors.allow("c", i * std::ssize(row), row);
  }
}

}  // namespace bench::workloads
