#pragma once

#include "bench/workload.hpp"

namespace bench::workloads {

/// The load that shows latency. Each of `walkers` follows `hops` links round a ring of `nodes`,
/// which is a power of two.
class LinkLoad : public Workload {
 public:
  /// A GPU's cache line, and the pair of lines that a CPU may fetch together.
  static constexpr std::int64_t kNodeBytes = 128;

  [[nodiscard]] Description describe() const override;
  [[nodiscard]] Problem problem(const Case& task) const override;
  void generate(const Case& task, const std::string& name, const Random& random,
                Array& array) const override;
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override;
  void verify(const Case& task, Verifier& verifier) const override;
};

}  // namespace bench::workloads
