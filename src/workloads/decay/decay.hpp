#pragma once

#include "bench/workload.hpp"
#include "kernels/decay/decay.hpp"

namespace bench::workloads {

/// The trace update of a spiking network: state = state * lambda + input[t], for each step t.
class Decay : public Workload {
 public:
  /// A kernel that makes one pass.
  using Advance = std::function<void(const kernels::Decay&)>;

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

 protected:
  [[nodiscard]] virtual Advance choose_kernel(const Case& task, Context& context) const;
};

}  // namespace bench::workloads
