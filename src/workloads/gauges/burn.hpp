#pragma once

#include "bench/workload.hpp"
#include "kernels/gauges/memory_test.hpp"
#include "workloads/gauges/loads.hpp"

namespace bench::workloads {

/// The load of `bench health`. Each run has three parts: a matrix product of `rows` × `size` ×
/// `size` in `precision`, a `ChainLoad`, and a test of the next `slice_words` of memory. The test
/// covers `slices` or, if that is null, most of what is free on the GPU.
///
/// The product's operands are small integers, so its sums are exact in any order and precision.
/// Every run on a sound device therefore gives the same bits.
class BurnLoad : public Workload {
 public:
  // The metrics. The last is how many words of memory were not read back as they were written.
  static constexpr const char* kTestedBytes = "tested_bytes";
  static constexpr const char* kRunsPerLap = "runs_per_lap";
  static constexpr const char* kWrongWords = "wrong_words";

  [[nodiscard]] Description describe() const override;
  [[nodiscard]] Problem problem(const Case& task) const override;
  void generate(const Case& task, const std::string& name, const Random& random,
                Array& array) const override;
  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override;
  void derive(const Case& task, Derivation& run) const override;
  void verify(const Case& task, Verifier& verifier) const override;

 protected:
  /// Allocates the memory to test, and writes its first pattern.
  [[nodiscard]] virtual kernels::MemoryTest claim_memory(const Case& task, Context& context) const;

 private:
  ChainLoad chains_;
};

}  // namespace bench::workloads
