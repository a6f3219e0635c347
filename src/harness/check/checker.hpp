#pragma once

#include <map>
#include <string>

#include "bench/verifier.hpp"
#include "harness/buffers.hpp"
#include "model/result.hpp"

namespace bench::harness {

struct Verdict {
  Check check;
  std::string reason;  ///< Why it failed.
};

/// Gathers a workload's expectations of one run's outputs, and judges them.
class Checker final : public Verifier {
 public:
  Checker(const Arrays& inputs, Outputs outputs) : inputs_(inputs), outputs_(std::move(outputs)) {}

  [[nodiscard]] const Array& input(std::string_view name) const override;
  [[nodiscard]] const Array& output(std::string_view name) const override;
  void expect(std::string_view name, std::int64_t offset, std::span<const double> values) override;

  [[nodiscard]] Verdict judge(const std::string& name, double tolerance) const;

 private:
  struct ErrorSums {
    std::int64_t count = 0;
    double difference_squares = 0;
    double reference_squares = 0;
    double worst_difference = 0;
    std::int64_t worst_offset = 0;
    double worst_found = 0;
    double worst_expected = 0;

    [[nodiscard]] double error() const;
  };

  const Arrays& inputs_;
  Outputs outputs_;
  std::map<std::string, ErrorSums, std::less<>> errors_;
};

}  // namespace bench::harness
