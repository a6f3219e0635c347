#include "harness/check/checker.hpp"

#include <algorithm>
#include <cmath>

#include "harness/check/values.hpp"

namespace bench::harness {

Checker::Checker(const Arrays& inputs, Outputs outputs, Standard standard,
                 const std::vector<ArraySpec>& arrays)
    : inputs_(inputs), outputs_(std::move(outputs)), standard_(std::move(standard)) {
  for (const auto& [name, array] : outputs_) {
    Shape blocks;
    double tolerance = standard_.tolerance;
    for (const ArraySpec& declared : arrays) {
      if (declared.name != name) continue;
      if (!declared.blocks.empty()) blocks = declared.blocks;
      tolerance = declared.tolerance.value_or(tolerance);
    }
    errors_.try_emplace(name, name, *array, tolerance, blocks);
  }
}

const Array& Checker::input(std::string_view name) const { return named(inputs_, name, "input"); }

const Array& Checker::output(std::string_view name) const {
  return *named(outputs_, name, "output");
}

void Checker::expect(std::string_view name, std::int64_t offset, std::span<const double> values) {
  named(errors_, name, "output").compare(offset, values);
}

void Checker::allow(std::string_view name, std::int64_t offset, std::span<const double> errors) {
  named(errors_, name, "output").allow(offset, errors);
}

Verdict Checker::judge(const AllowanceFor& allowance_for) const {
  Verdict verdict{{standard_.name, false, std::nullopt, standard_.tolerance, 0}, {}};
  Check& check = verdict.check;
  double worst = 0;
  double compared = 0;
  double total = 0;
  for (const auto& [name, errors] : errors_) {
    const OutputVerdict own =
        errors.judge(allowance_for ? allowance_for(errors.tolerance()) : Allowance());
    check.widened = check.widened || own.tolerance > errors.tolerance();
    if (verdict.reason.empty() && !own.fault.empty())
      verdict = {check, own.fault, own.is_inexact, own.lacks_answer, own.rounding};
    check.tolerance = std::max(check.tolerance, own.tolerance);
    worst = std::isnan(own.error) ? INFINITY : std::max(worst, own.error);
    compared += static_cast<double>(errors.compared());
    total += static_cast<double>(value_count(output(name)));
  }
  if (outputs_.empty()) verdict.reason = "the workload declares no output";
  check.passed = verdict.reason.empty();
  if (std::isfinite(worst)) check.error = worst;
  if (total > 0) check.coverage = compared / total;
  return verdict;
}

}  // namespace bench::harness
