#pragma once

#include "harness/prepared_case.hpp"

namespace bench::harness {

/// Gathers a run's outputs on the host: those of the device, and those that the workload derives.
class RunOutputs final : private Derivation {
 public:
  /// The arguments must outlive this.
  RunOutputs(const Workload& workload, const Case& task, PreparedCase& prepared,
             const Arrays& inputs);

  [[nodiscard]] bool derives() const { return !derived_.empty(); }

  /// The outputs as they are now. They are valid until the next run or call.
  Outputs fetch();

  /// What the workload found while deriving.
  [[nodiscard]] const Metrics& metrics() const { return metrics_; }

 private:
  [[nodiscard]] const Array& input(std::string_view name) const override;
  [[nodiscard]] const Array& output(std::string_view name) const override;
  Array& derived(std::string_view name) override;
  void metric(const std::string& name, Metric value) override { metrics_[name] = std::move(value); }

  const Workload& workload_;
  const Case& task_;
  Buffers& buffers_;
  const Arrays& inputs_;
  Outputs outputs_;
  Arrays derived_;
  Metrics metrics_;
};

}  // namespace bench::harness
