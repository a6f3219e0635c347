#pragma once

#include "support/mirror.hpp"
#include "support/workload_test.hpp"

namespace bench::testing {

/// Makes the kernel to be timed, given the workload's own.
using Alteration = std::function<Kernel(const Case& task, Context& context, const Kernel& right)>;

/// A real workload, with its own inputs, probes and tolerances, and another kernel.
template <class Real>
class Altered final : public Real {
 public:
  explicit Altered(Alteration alter) : alter_(std::move(alter)) {}

  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override {
    return alter_(task, context, Real::prepare(task, context));
  }

 private:
  Alteration alter_;
};

/// Runs the right kernel, and then calls `spoil(values, earlier runs)` on `count` values of an
/// output from `offset` on. Replays of a graph count as runs.
inline Alteration after_each_run(const std::string& output, std::int64_t offset, std::int64_t count,
                                 const std::function<void(std::span<float>, std::int64_t)>& spoil) {
  return [=](const Case&, Context& context, const Kernel& right) -> Kernel {
    return [=, mirror = Mirror(context, context.output<float>(output) + offset, count),
            runs = std::make_shared<std::int64_t>()](Call& call) {
      right(call);
      mirror.edit([=](std::span<float> values) { spoil(values, (*runs)++); });
    };
  };
}

/// Gives faulty kernels to the check.
class FaultTest : public WorkloadTest {
 protected:
  template <class Real>
  Result measure_altered(const Flags& flags, const Alteration& alter,
                         const harness::Observer& observer = {},
                         const harness::Instruments& instruments = {}) {
    const Altered<Real> workload(alter);
    return measure(workload, spec_for(workload, request_for(flags)), {}, observer, instruments);
  }

  /// Expects a failure with no time, whose reason contains `words`.
  template <class Real>
  void expect_caught(const Flags& flags, const std::string& words, const Alteration& alter) {
    expect_failure(measure_altered<Real>(flags, alter), words);
  }

  static void expect_failure(const Result& result, const std::string& words) {
    EXPECT_EQ(result.status, Status::failed) << words;
    EXPECT_FALSE(result.timings.has_value());
    EXPECT_NE(result.reason.find(words), std::string::npos) << result.reason;
  }
};

}  // namespace bench::testing
