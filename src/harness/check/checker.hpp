#pragma once

#include <functional>
#include <map>
#include <string>

#include "bench/verifier.hpp"
#include "harness/buffers.hpp"
#include "harness/check/output_errors.hpp"
#include "model/result.hpp"

namespace bench::harness {

/// What one check holds a run's outputs to.
struct Standard {
  std::string name;
  double tolerance = 0;

  /// The inputs are not the workload's own choice, so they may be ill-conditioned.
  bool given_inputs = false;
};

struct Verdict {
  Check check;
  std::string reason;  ///< Why it failed.

  // These are those of the first output that failed. See `OutputVerdict`.
  bool is_inexact = false;
  bool lacks_answer = false;
  double rounding = 0;
};

/// Gathers a workload's expectations of one run's outputs, and judges them.
class Checker final : public Verifier, public RoundingErrors {
 public:
  /// `arrays` are the problem's, and give the outputs' blocks and own tolerances.
  Checker(const Arrays& inputs, Outputs outputs, Standard standard,
          const std::vector<ArraySpec>& arrays = {});

  [[nodiscard]] const Array& input(std::string_view name) const override;
  [[nodiscard]] const Array& output(std::string_view name) const override;
  void expect(std::string_view name, std::int64_t offset, std::span<const double> values) override;
  void allow(std::string_view name, std::int64_t offset, std::span<const double> errors) override;

  /// `allowance_for` is given each output's tolerance. If it is empty, nothing is allowed.
  using AllowanceFor = std::function<Allowance(double tolerance)>;
  [[nodiscard]] Verdict judge(const AllowanceFor& allowance_for = {}) const;

 private:
  const Arrays& inputs_;
  Outputs outputs_;
  Standard standard_;
  std::map<std::string, OutputErrors, std::less<>> errors_;
};

}  // namespace bench::harness
