#include "workloads/matmul/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "workloads/matmul/reference.hpp"

namespace bench::workloads {
namespace {

// Multiply-adds that the estimate may spend: a few seconds. Beyond that it takes a sample of rows.
constexpr double kEstimateBudget = 4e9;

float rounded_operand(float value, int dropped) {
  const std::uint32_t unit = 1U << dropped;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + unit / 2) & ~(unit - 1));
}

double rounded_operand(double value, int /*dropped*/) { return value; }

double as_stored(double value, DType dtype) {
  if (dtype == DType::float16) return Float16(value);
  return dtype == DType::bfloat16 ? static_cast<double>(BFloat16(value)) : value;
}

// One order's error may be small by chance, so it is never taken to be under that of reordering.
template <class T>
std::vector<double> errors_of_row(const T* row, const Array& b, int dropped, DType result) {
  using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;
  // The error that is typical of adding in another order, as a share of the sum of the terms'
  // sizes.
  constexpr double kReorderingError = std::numeric_limits<T>::epsilon() / 4;
  const std::int64_t n = b.shape()[1];
  std::vector<T> plain(n);
  std::vector<Wide> exact(n);
  std::vector<double> errors(n);
  for (std::int64_t p = 0; p < b.shape()[0]; ++p) {
    const T* factors = b.data<T>() + p * n;
    const T left = rounded_operand(row[p], dropped);
    for (std::int64_t j = 0; j < n; ++j) {
      const Wide term = static_cast<Wide>(row[p]) * factors[j];
      plain[j] += left * rounded_operand(factors[j], dropped);
      exact[j] += term;
      errors[j] += kReorderingError * std::abs(static_cast<double>(term));
    }
  }
  for (std::int64_t j = 0; j < n; ++j) {
    const auto error = static_cast<double>(as_stored(plain[j], result) - exact[j]);
    errors[j] = std::max(errors[j], std::abs(error));
  }
  return errors;
}

template <class T>
void estimate_rows(const Array& a, const Array& b, int dropped, RoundingErrors& errors) {
  const DType result = errors.input("a").dtype();
  const std::int64_t m = a.shape()[0];
  // Some CPUs emulate long double.
  const double budget = std::is_same_v<T, float> ? kEstimateBudget : kEstimateBudget / 16;
  const auto stride = static_cast<std::int64_t>(
      std::ceil(static_cast<double>(m) * static_cast<double>(b.size()) / budget));
#pragma omp parallel for
  for (std::int64_t i = 0; i < m; i += stride) {
    const std::vector<double> row =
        errors_of_row(a.data<T>() + i * a.shape()[1], b, dropped, result);
#pragma omp critical
    errors.allow("c", i * std::ssize(row), row);
  }
}

}  // namespace

void estimate_product_rounding(kernels::Arithmetic arithmetic, RoundingErrors& errors) {
  const Array& a = errors.input("a");
  const Array& b = errors.input("b");
  if (a.dtype() == DType::float64) return estimate_rows<double>(a, b, 0, errors);
  const std::optional<Array> wide_a = widened(a);
  const std::optional<Array> wide_b = widened(b);
  estimate_rows<float>(wide_a ? *wide_a : a, wide_b ? *wide_b : b, dropped_bits(arithmetic),
                       errors);
}

}  // namespace bench::workloads
