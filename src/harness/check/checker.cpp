#include "harness/check/checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "text/units.hpp"

namespace bench::harness {
namespace {

constexpr double kNegligible = 1e-30;

template <class T>
std::span<const T> as_values(const T* data, std::int64_t size) {
  return {data, static_cast<std::size_t>(size)};
}

template <class T>
std::span<const T> as_values(const std::complex<T>* data, std::int64_t size) {
  return as_values(reinterpret_cast<const T*>(data), 2 * size);
}

// Calls `function` with a span of the array's real numbers.
template <class Function>
auto with_values(const Array& array, const Function& function) {
  return visit_dtype(array.dtype(), [&]<class T>(T) {
    return function(as_values(array.data<T>(), array.size()));
  });
}

std::int64_t value_count(const Array& array) {
  return with_values(array, [](auto values) -> std::int64_t { return std::ssize(values); });
}

bool is_exact(const Array& array) {
  return with_values(array, []<class T>(std::span<const T>) { return std::is_integral_v<T>; });
}

// The offset of the first value that is NaN or infinite, or else the number of values.
std::int64_t first_non_finite(const Array& array) {
  return with_values(array, [](auto values) {
    const std::int64_t count = std::ssize(values);
    std::int64_t first = count;
#pragma omp parallel for reduction(min : first) if (count > 1 << 20)
    for (std::int64_t i = 0; i < count; ++i) {
      if (!std::isfinite(values[i])) first = std::min(first, i);
    }
    return first;
  });
}

std::string element(const std::string& name, const Array& array, std::int64_t offset) {
  return name + to_string(coordinates(offset / (value_count(array) / array.size()), array.shape()));
}

}  // namespace

const Array& Checker::input(std::string_view name) const { return named(inputs_, name, "input"); }

const Array& Checker::output(std::string_view name) const {
  return *named(outputs_, name, "output");
}

void Checker::expect(std::string_view name, std::int64_t offset, std::span<const double> values) {
  ErrorSums& kept = errors_[std::string(name)];
  with_values(output(name), [&](auto found) {
    if (offset < 0 || offset + std::ssize(values) > std::ssize(found)) {
      throw std::logic_error("the reference goes beyond the end of " + std::string(name));
    }
    ErrorSums sums = kept;
    sums.count += std::ssize(values);
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const auto value = static_cast<double>(found[offset + i]);
      const double difference = std::abs(value - values[i]);
      sums.reference_squares += values[i] * values[i];
      if (difference < kNegligible) continue;
      sums.difference_squares += difference * difference;
      if (difference <= sums.worst_difference) continue;
      sums.worst_difference = difference;
      sums.worst_offset = offset + i;
      sums.worst_found = value;
      sums.worst_expected = values[i];
    }
    kept = sums;
  });
}

double Checker::ErrorSums::error() const {
  return difference_squares == 0 ? 0 : std::sqrt(difference_squares / reference_squares);
}

Verdict Checker::judge(const std::string& name, double tolerance) const {
  Verdict verdict{{name, false, std::nullopt, tolerance, 0}, {}};
  double worst = 0;
  double compared = 0;
  double total = 0;
  for (const auto& [output, array] : outputs_) {
    if (const std::int64_t bad = first_non_finite(*array); bad < value_count(*array)) {
      verdict.reason =
          element(output, *array, bad) + " is not finite: it overflowed, or was never written";
      return verdict;
    }
    const auto found = errors_.find(output);
    if (found == errors_.end() || found->second.count == 0) {
      verdict.reason = "the workload has no reference for " + output;
      return verdict;
    }
    const ErrorSums& sums = found->second;
    const double allowed = is_exact(*array) ? 0 : tolerance;
    const double error = sums.error();
    if (const bool within = error <= allowed; !within && verdict.reason.empty()) {
      verdict.reason = fmt::format("{} has error {}, above {}; {} is {:.7g} and should be {:.7g}",
                                   output, format_error(error), format_error(allowed),
                                   element(output, *array, sums.worst_offset), sums.worst_found,
                                   sums.worst_expected);
    }
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    compared += static_cast<double>(sums.count);
    total += static_cast<double>(value_count(*array));
  }
  if (outputs_.empty()) verdict.reason = "the workload declares no output";
  verdict.check.passed = verdict.reason.empty();
  if (std::isfinite(worst)) verdict.check.error = worst;
  if (total > 0) verdict.check.coverage = compared / total;
  return verdict;
}

}  // namespace bench::harness
