#include "workloads/gauges/gauges.hpp"

#include "support/devices.hpp"

namespace bench::workloads {
namespace {

class Gauges : public testing::DeviceTest {};

// At sizes that leave three threads unequal shares, and that a sanitizer gets through.
TEST_P(Gauges, AreRightWithEveryCandidate) {
  for (Gauge gauge : gauges_for(info, on_gpu() ? std::nullopt : std::optional(3))) {
    const Params::Entries entries = gauge.spec.params.entries();
    for (const auto& [name, value] : entries) {
      if (name == "chunks" || name == "parts") gauge.spec.params.set(name, std::int64_t{5});
      if (name == "steps") gauge.spec.params.set(name, std::int64_t{37});
      if (name == "size" || name == "depth") gauge.spec.params.set(name, std::int64_t{128});
    }
    for (const std::int64_t choice : {0, 1}) {
      SCOPED_TRACE(gauge.title + " " + std::to_string(choice));
      method.choices = {choice};
      try {
        const Result result = measure(*gauge.workload, gauge.spec);
        ASSERT_EQ(result.status, Status::ok) << result.reason;
        for (const Ceiling ceiling : gauge.ceilings) EXPECT_GT(reading(result, ceiling), 0);
      } catch (const ImpossibleCase&) {
        EXPECT_TRUE(gauge.title == "tf32" || gauge.title == "bf16");
      }
    }
  }
}

BENCH_ON_EACH_DEVICE(Gauges);

}  // namespace
}  // namespace bench::workloads
