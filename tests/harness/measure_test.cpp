#include <algorithm>
#include <array>

#include "support/devices.hpp"
#include "text/strings.hpp"

namespace bench {
namespace {

using Complex = std::complex<float>;

// Uses all that the API offers: complex channels that are taken in turn, weights that stay on the
// device, an array that is stored in a layout of its own, and stages. Its arithmetic is copying.
class Pipeline final : public Workload {
 public:
  static constexpr std::int64_t kChannels = 3;
  static constexpr std::int64_t kLength = 1000;

  explicit Pipeline(platform::Device& device) : device_(device) {}

  [[nodiscard]] Description describe() const override { return {"pipeline", "", {}}; }

  [[nodiscard]] Problem problem(const Case& /*task*/) const override {
    const Shape channels{kChannels, kLength};
    return {.arrays = {{"g", DType::complex64, channels, Role::input, false, true},
                       {"weights", DType::float32, {kLength}, Role::constant},
                       {"record", DType::int32, {kLength}, Role::source},
                       {"g", DType::complex64, channels, Role::output, false, true},
                       {"weights", DType::float32, {kLength}, Role::output},
                       {"reversed", DType::int32, {kLength}, Role::output}},
            .work = {},
            .cycle = kChannels};
  }

  [[nodiscard]] Kernel prepare(const Case& /*task*/, Context& context) const override {
    Array reversed(DType::int32, {kLength});
    const auto* record = context.host("record").data<std::int32_t>();
    std::reverse_copy(record, record + kLength, reversed.data<std::int32_t>());
    return [this, stored = context.store<std::int32_t>(std::move(reversed)),
            g = context.input<Complex>("g"), weights = context.input<float>("weights"),
            between = context.scratch<Complex>(kLength), g_out = context.output<Complex>("g"),
            weights_out = context.output<float>("weights"),
            reversed_out = context.output<std::int32_t>("reversed")](Call& call) {
      call.stage("gather");
      copy(between, g + call.index() * kLength);
      call.stage("scatter");
      if (call.index() != forgotten_channel) copy(g_out + call.index() * kLength, between);
      copy(weights_out, weights);
      copy(reversed_out, stored);
    };
  }

  void verify(const Case& /*task*/, Verifier& verifier) const override {
    const auto* g = reinterpret_cast<const float*>(verifier.input("g").data<Complex>());
    const auto* weights = verifier.input("weights").data<float>();
    const auto* record = verifier.input("record").data<std::int32_t>();
    verifier.expect("g", 0, std::vector<double>(g, g + 2 * kChannels * kLength));
    verifier.expect("weights", 0, std::vector<double>(weights, weights + kLength));
    verifier.expect("reversed", 0,
                    std::vector<double>(std::reverse_iterator(record + kLength),
                                        std::reverse_iterator(record)));
  }

  std::int64_t forgotten_channel = -1;

 private:
  template <class T>
  void copy(T* to, const T* from) const {
    device_.copy(to, from, kLength * sizeof(T));
  }

  platform::Device& device_;
};

std::string stage_names(const Result& result) {
  std::vector<std::string> names;
  for (const auto& [name, stats] : result.timings->stages) {
    EXPECT_GT(stats.median, 0) << name;
    names.push_back(name);
  }
  return join(names, " ");
}

class Measure : public testing::DeviceTest {};

TEST_P(Measure, EveryFeatureOfTheApiWorksUnderEverySetting) {
  const Pipeline pipeline(*device);
  CaseSpec spec = spec_for(pipeline, {});
  const std::int64_t combinations = on_gpu() ? 12 : 2;
  for (std::int64_t i = 0; i < combinations; ++i) {
    const Shape setting = coordinates(i, {3, 2, 2});
    SCOPED_TRACE("transfer, clock and cache " + to_string(setting));
    if (on_gpu()) spec.settings.transfer = static_cast<Transfer>(setting[0]);
    if (on_gpu()) spec.settings.clock = static_cast<Clock>(setting[1]);
    spec.settings.cache = static_cast<Cache>(setting[2]);

    const Result result = measure(pipeline, spec);
    ASSERT_EQ(result.status, Status::ok) << result.reason;
    EXPECT_EQ(result.checks.at(0).coverage, 1);
    EXPECT_EQ(stage_names(result),
              spec.settings.transfers() ? "upload gather scatter download" : "gather scatter");
    EXPECT_EQ(result.timings->time_s.count, 2);
    EXPECT_EQ(result.timings->host_time_s.count, 2);
    EXPECT_EQ(result.timings->setup_s > 0, on_gpu());
    EXPECT_EQ(result.timings->timer == Timer::graph,
              spec.settings.clock == Clock::device && spec.settings.transfer != Transfer::pageable);
    EXPECT_TRUE(spec.settings.cache == Cache::warm || result.timings->time_s.runs_per_sample == 1);
  }
}

TEST_P(Measure, AnOutputThatOneRunOfTheCycleLeavesUnwrittenFails) {
  Pipeline pipeline(*device);
  pipeline.forgotten_channel = 2;
  const Result result = measure(pipeline, spec_for(pipeline, {}));
  EXPECT_EQ(result.status, Status::failed);
  EXPECT_FALSE(result.timings);
  EXPECT_EQ(result.reason,
            "wrong answer: g[2, 0] is not finite: it overflowed, or was never written");
}

TEST_P(Measure, AProfileIsOfSingleRuns) {
  const Pipeline pipeline(*device);
  method.profile = true;
  const Result result = measure(pipeline, spec_for(pipeline, {}));
  ASSERT_EQ(result.status, Status::ok) << result.reason;
  EXPECT_EQ(result.timings->time_s.count, 2);
  EXPECT_EQ(result.timings->time_s.runs_per_sample, 1);
}

TEST_P(Measure, OnlyALongWaitForACpuIsWarnedOf) {
  const Pipeline pipeline(*device);
  for (const double share : {0.0625, 0.5}) {
    harness::Instruments instruments;
    instruments.cpu_times = [share, now_s = 0.0]() mutable {
      now_s += 1;
      return platform::CpuTimes{now_s, 0, {{1, {0, share * now_s}}}};
    };
    const Result result = measure(pipeline, spec_for(pipeline, {}), {}, {}, instruments);
    EXPECT_EQ(result.cpu_wait_share, share);
    EXPECT_EQ(std::ranges::count(result.warnings, "busy-cpu", &Warning::code), share == 0.5);
  }
}

TEST_P(Measure, AnotherProcessOnTheGpuIsWarnedOfBeforeOrAfterTheSamples) {
  const Pipeline pipeline(*device);
  for (const std::array<std::int64_t, 2> counts : {std::array{0L, 0L}, {2L, 0L}, {0L, 1L}}) {
    harness::Instruments instruments;
    instruments.gpu_state = [] { return GpuState(); };
    instruments.other_gpu_processes = [counts, turn = 0]() mutable { return counts.at(turn++); };
    const Result result = measure(pipeline, spec_for(pipeline, {}), {}, {}, instruments);
    const std::int64_t most = std::max(counts[0], counts[1]);
    EXPECT_EQ(result.gpu.value().other_processes, most);
    EXPECT_EQ(std::ranges::count(result.warnings, "busy-gpu", &Warning::code), most > 0);
  }
}

BENCH_ON_EACH_DEVICE(Measure);

}  // namespace
}  // namespace bench
