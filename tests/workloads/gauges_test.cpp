#include "workloads/gauges/gauges.hpp"

#include <set>

#include "support/devices.hpp"
#include "workloads/gauges/burn.hpp"
#include "workloads/gauges/links.hpp"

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

TEST_P(Gauges, OfWorkingSetsAreRightAndKeepToTheirBytes) {
  for (WorkingSetGauges size :
       working_set_gauges(info, on_gpu() ? std::nullopt : std::optional(3))) {
    if (size.bytes > 1 << 20) break;
    SCOPED_TRACE(size.bytes);
    size.latency.spec.params.set("hops", std::int64_t{1001});
    const Result walked = measure(*size.latency.workload, size.latency.spec);
    ASSERT_EQ(walked.status, Status::ok) << walked.reason;
    EXPECT_DOUBLE_EQ(1001 * latency_s(walked), walked.timings->time_s.min);
    if (!size.reading) continue;
    Params& params = size.reading->spec.params;
    const std::int64_t bytes = 4 * params.integer("chunks") * params.integer("length");
    EXPECT_TRUE(bytes <= size.bytes && bytes > size.bytes * 7 / 8) << bytes;
    params.set("passes", std::int64_t{3});
    const Result read = measure(*size.reading->workload, size.reading->spec);
    ASSERT_EQ(read.status, Status::ok) << read.reason;
  }
}

TEST_P(Gauges, LinksFormOneRingThroughEveryNode) {
  const Gauge gauge = working_set_gauges(info, std::nullopt).at(2).latency;
  Arrays inputs;
  harness::generate_inputs(*gauge.workload, gauge.spec, inputs);
  const auto* links = inputs.at("links").data<std::int32_t>();
  std::set<std::int32_t> visited;
  for (std::int32_t place = 0; visited.insert(place).second;) place = links[place];
  EXPECT_EQ(std::ssize(visited) * LinkLoad::kNodeBytes, 64 << 10);
}

// Whichever way the product is computed, it has no error at all.
TEST_P(Gauges, TheBurnIsExactWithEveryCandidate) {
  Gauge gauge = burn_gauge(info, on_gpu() ? std::nullopt : std::optional(3));
  for (const auto& [name, value] :
       {std::pair{"rows", 128}, {"size", 256}, {"parts", 5}, {"slices", 3}, {"slice_words", 2048}})
    gauge.spec.params.set(name, std::int64_t{value});
  method.repeats_exactly = true;
  std::set<std::vector<std::byte>> products;
  harness::Observer observer;
  observer.outputs = [&](const harness::Outputs& outputs) {
    products.emplace(outputs.at("c")->bytes().begin(), outputs.at("c")->bytes().end());
  };
  for (std::int64_t choice = 0, count = 1; choice < count; ++choice) {
    method.choices = {choice};
    const Result result = measure(*gauge.workload, gauge.spec, {}, observer);
    ASSERT_EQ(result.status, Status::ok) << result.reason;
    EXPECT_EQ(std::get<std::int64_t>(result.metrics.at(BurnLoad::kTestedBytes)), 3 * 2048 * 8);
    count = result.choices->candidates.front();
  }
  EXPECT_EQ(products.size(), 1U);
}

BENCH_ON_EACH_DEVICE(Gauges);

}  // namespace
}  // namespace bench::workloads
