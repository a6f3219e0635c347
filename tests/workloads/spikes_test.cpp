#include "workloads/spikes/spikes.hpp"

#include <utility>

#include "support/workload_test.hpp"
#include "workloads/spikes/record.hpp"

namespace bench {
namespace {

using testing::between;
using testing::Flags;
using workloads::SpikeLayout;

Flags flags_for(const Shape& size, const std::string& density) {
  return {{"samples", std::to_string(size[0])},
          {"steps", std::to_string(size[1])},
          {"neurons", std::to_string(size[2])},
          {"labels", std::to_string(size[3])},
          {"density", density}};
}

template <class Index>
void decode_events(const std::vector<Array>& arrays, const Shape& shape,
                   std::vector<std::uint8_t>& slots) {
  const auto* starts = arrays[1].data<std::int64_t>();
  std::int64_t at = 0;
  for (std::int64_t row = 0; row < shape[0] * shape[1]; ++row) {
    const std::int64_t end = starts[row / shape[1]] + arrays[2].data<std::uint32_t>()[row];
    for (; at < end; ++at) ++slots.at(row * shape[2] + arrays[0].data<Index>()[at]);
  }
  EXPECT_EQ(at, arrays[0].size());
}

// Written from the description of the layouts, and shares nothing with the encoder.
std::vector<std::uint8_t> decode(SpikeLayout layout, const std::vector<Array>& arrays,
                                 const Shape& shape) {
  std::vector<std::uint8_t> slots(product(shape));
  if (layout == SpikeLayout::bits) {
    for (std::size_t i = 0; i < slots.size(); ++i)
      slots[i] = arrays[0].data<std::uint32_t>()[i / 32] >> i % 32 & 1;
  } else if (layout == SpikeLayout::coo) {
    const std::int64_t count = arrays[1].size();
    const auto* at = arrays[0].data<std::int64_t>();
    std::int64_t previous = -1;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t slot = (at[i] * shape[1] + at[count + i]) * shape[2] + at[2 * count + i];
      EXPECT_GT(slot, std::exchange(previous, slot));
      slots.at(slot) = arrays[1].data<std::uint8_t>()[i];
    }
  } else if (shape[2] > 65536) {
    decode_events<std::uint32_t>(arrays, shape, slots);
  } else {
    decode_events<std::uint16_t>(arrays, shape, slots);
  }
  return slots;
}

TEST(SpikeLayouts, DecodeToTheExactRecordAndTakeWhatTheyShould) {
  std::mt19937 random(1);
  std::vector<Shape> shapes{{1, 1, 1}, {2, 2, 65536}, {2, 2, 65537}, {1, 300, 64}};
  while (shapes.size() < 30)
    shapes.push_back({between(random, 1, 5), between(random, 1, 20), between(random, 1, 150)});
  for (const Shape& shape : shapes) {
    for (const unsigned percent : {0, 7, 100}) {
      std::vector<std::uint8_t> slots(product(shape));
      for (std::uint8_t& slot : slots) slot = random() % 100 < percent ? 1 : 0;
      Array dense(DType::boolean, shape);
      std::copy(slots.begin(), slots.end(), dense.data<std::uint8_t>());
      const std::int64_t spikes = std::count(slots.begin(), slots.end(), 1);
      EXPECT_EQ(workloads::count_spikes(dense), spikes);
      for (const SpikeLayout layout : {SpikeLayout::coo, SpikeLayout::events, SpikeLayout::bits}) {
        SCOPED_TRACE(name_of(layout) + to_string(shape));
        const std::vector<Array> arrays = workloads::encode(layout, dense);
        EXPECT_EQ(decode(layout, arrays, shape), slots);
        std::int64_t bytes = 0;
        for (const Array& array : arrays) bytes += std::ssize(array.bytes());
        EXPECT_EQ(bytes,
                  workloads::layout_cost(layout, {shape[0], shape[1], shape[2], 1}).bytes(spikes));
      }
    }
  }
}

class SpikesKernel : public testing::WorkloadTest {
 protected:
  SpikesKernel() { method.stopping = {.warmup_runs = 0, .reps = 1}; }

  void check(Flags flags, const std::vector<Impl>& forms = impls()) {
    for (const std::string& layout : names_of<SpikeLayout>()) {
      flags["layout"] = layout;
      for (const Impl impl : forms) expect_ok(spikes, flags, impl);
    }
  }

  // Rows and samples start at every alignment, and counters fill and are emptied.
  void check_odd_sizes(const std::vector<Impl>& forms) {
    std::mt19937 random(2);
    check(flags_for({3, 1, 1, 1}, "0.5"), forms);
    check(flags_for({2, 70001, 1, 2}, "1"), forms);
    check(flags_for({3, 2111, 131, 3}, "0.99"), forms);
    for (int trial = 0; trial < 12; ++trial) {
      Flags flags = flags_for({between(random, 1, 7), between(random, 1, 60),
                               between(random, 1, 80) * (1 << trial % 6), between(random, 1, 40)},
                              "0.3");
      flags["alpha"] = "0.75";
      check(flags, forms);
    }
  }

  workloads::Spikes spikes;
};

TEST_P(SpikesKernel, MatchesItsGoldenCasesInEveryLayout) {
  for (const std::string& layout : names_of<SpikeLayout>()) {
    for (const char* name : {"spikes-cold", "spikes-warm"}) {
      check_golden(spikes, name, {{"layout", layout}}, 1e-5, 1e-6);  // They are float32.
    }
  }
}

TEST_P(SpikesKernel, TakesDensitiesOfZeroAndOneAndCountsAbove255) {
  for (const char* density : {"0", "1"}) {
    check(flags_for({1, 300, 500, 10}, density));
    check(flags_for({2, 300, 200, 10}, density));
  }
}

TEST_P(SpikesKernel, TakesManyNeurons) {
  for (const std::int64_t neurons : {8192, 8193, 65536, 70001})
    check(flags_for({2, 9, neurons, 3}, "0.2"));
}

// With this many, a GPU gives each sample just one block.
TEST_P(SpikesKernel, TakesManySamples) {
  for (const std::int64_t labels : {16, 17}) check(flags_for({1603, 17, 23, labels}, "0.1"));
}

// The search in a COO record starts from a guess, which is far out if the samples are uneven.
TEST_P(SpikesKernel, TakesSamplesWithVeryDifferentNumbersOfSpikes) {
  const Shape record{9, 100, 300};
  Flags flags = flags_for({record[0], record[1], record[2], 3}, "1");
  flags["layout"] = "coo";
  for (const std::int64_t busy : {0, 4, 7}) {
    Array slots(DType::boolean, record);
    for (std::int64_t i = 0; i < slots.size(); ++i) {
      const std::int64_t sample = i / (record[1] * record[2]);
      slots.data<std::uint8_t>()[i] =
          sample / 2 == busy / 2 || (sample % 3 == 0 && i % 997 == 0) ? 1 : 0;
    }
    CaseSpec spec = spec_for(spikes, request_for(flags));
    spec.params.set("density", {});
    Arrays given;
    given.emplace("spikes", std::move(slots));
    EXPECT_EQ(measure(spikes, spec, std::move(given)).reason, "") << busy;
  }
}

TEST_P(SpikesKernel, TakesOddSizes) {
  check_odd_sizes(impls());
  if (on_gpu()) return;
  testing::for_each_simd_target([&](const char* target) {
    SCOPED_TRACE(target);
    check_odd_sizes({Impl::tuned});
  });
}

TEST_P(SpikesKernel, TransfersEvenAnEmptyRecord) {
  if (!on_gpu()) GTEST_SKIP() << "a CPU makes no transfers";
  for (const char* density : {"0", "0.2"}) {
    for (const std::string& layout : names_of<SpikeLayout>()) {
      Flags flags = flags_for({3, 5, 7, 2}, density);
      flags["layout"] = layout;
      CaseSpec spec = spec_for(spikes, request_for(flags));
      spec.settings.transfer = Transfer::pinned;
      EXPECT_EQ(measure(spikes, spec).reason, "") << layout;
    }
  }
}

BENCH_ON_EACH_DEVICE(SpikesKernel);

}  // namespace
}  // namespace bench
