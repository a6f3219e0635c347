#pragma once

#include "bench/workload.hpp"

namespace bench::workloads {

/// The dense matrix product c = a * b, with either operand stored transposed.
class Matmul : public Workload {
 public:
  [[nodiscard]] Description describe() const override;
  void adopt(const InputShapes& file, Params& params) const override;
  void resolve(Params& params) const override;
  [[nodiscard]] Problem problem(const Case& task) const override;
  void generate(const Case& task, const std::string& name, const Random& random,
                Array& array) const override;
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override;
  [[nodiscard]] Kernel prepare_outside(const Case& task, Context& context,
                                       OutsideCode& code) const override;
  void verify(const Case& task, Verifier& verifier) const override;
  bool estimate_rounding(const Case& task, RoundingErrors& errors) const override;
  [[nodiscard]] std::vector<Probe> probes(const Case& task) const override;
  [[nodiscard]] std::vector<Summary> summarise(const std::vector<Finding>& findings) const override;
};

}  // namespace bench::workloads
