// The workloads of the gauges. Each strains one part of a device, and has only a tuned form.
#pragma once

#include "bench/workload.hpp"

namespace bench::workloads {

Description load_called(const std::string& name, std::vector<Parameter> parameters);

/// If `operation` is "read", sums `chunks` of `length` floats, `passes` times over. If it is
/// "copy", copies them; they must then have the usual length, and there is one pass.
class StreamLoad : public Workload {
 public:
  [[nodiscard]] Description describe() const override;
  [[nodiscard]] Problem problem(const Case& task) const override;
  void generate(const Case& task, const std::string& name, const Random& random,
                Array& array) const override;
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override;
  void verify(const Case& task, Verifier& verifier) const override;
};

/// Takes `parts` of an array through `steps` float32 FMAs.
class ChainLoad : public Workload {
 public:
  [[nodiscard]] Description describe() const override;
  [[nodiscard]] Problem problem(const Case& task) const override;
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override;
  void verify(const Case& task, Verifier& verifier) const override;
};

/// Multiplies a[`size`, `depth`] by the transpose of b in `precision`, if the device has that.
class ProductLoad : public Workload {
 public:
  [[nodiscard]] Description describe() const override;
  [[nodiscard]] Problem problem(const Case& task) const override;
  void generate(const Case& task, const std::string& name, const Random& random,
                Array& array) const override;
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override;
  void verify(const Case& task, Verifier& verifier) const override;
};

/// Launches `count` kernels, or wakes as many threads, to do next to nothing.
class LaunchLoad : public Workload {
 public:
  [[nodiscard]] Description describe() const override;
  [[nodiscard]] Problem problem(const Case& task) const override;
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override;
  void verify(const Case& task, Verifier& verifier) const override;
};

}  // namespace bench::workloads
