#include "workloads/precoding/precoding.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "support/workload_test.hpp"
#include "workloads/precoding/channels.hpp"

namespace bench {
namespace {

using Gain = std::complex<float>;

// The folder with OLP-GNN's trained weights and cases for them, which are not ours to publish.
std::optional<std::filesystem::path> trained_folder() {
  const char* folder = std::getenv("BENCH_OLP_GNN_DIR");
  if (folder == nullptr || !std::filesystem::is_directory(folder)) return std::nullopt;
  return std::filesystem::absolute(folder);
}

class PrecodingKernel : public testing::WorkloadTest {
 protected:
  PrecodingKernel() { method.stopping = {.warmup_runs = 0, .reps = 1}; }

  void check_all(const testing::Flags& flags) { expect_every_form_ok(workload, flags); }

  // Runs both forms on a generated channel that `change` has altered.
  void check_altered(testing::Flags flags, const std::function<void(Gain* g)>& change) {
    flags["channels"] = "1";
    for (const Impl impl : {Impl::baseline, Impl::tuned}) {
      const CaseSpec spec = spec_for(workload, request_for(flags, impl));
      Arrays inputs;
      harness::generate_inputs(workload, spec, inputs);
      change(inputs.at("G").data<Gain>());
      const Result result = measure(workload, spec, std::move(inputs));
      EXPECT_EQ(result.status, Status::ok) << name_of(impl) << ": " << result.reason;
    }
  }

  // Line-of-sight channels of this shape have condition numbers under 10, and the last user is
  // brought nearer the first until that is about 10,000.
  void check_collinear(testing::Flags flags) {
    constexpr int kAps = 40;
    constexpr int kUes = 7;
    flags.insert({{"aps", "40"}, {"ues", "7"}, {"environment", "los"}});
    for (const float apart : {1e-1F, 1e-2F, 1e-3F, 2e-4F}) {
      SCOPED_TRACE(apart);
      check_altered(flags, [&](Gain* g) {
        for (int m = 0; m < kAps; ++m, g += kUes)
          g[kUes - 1] = g[0] * Gain(0.6F, 0.8F) + apart * g[kUes - 1];
      });
    }
  }

  workloads::Precoding workload;
};

TEST_P(PrecodingKernel, MatchesTheGoldenCase) {
  const std::string weights = testing::data_path("precoding-random.weights.npz");
  for (const char* batch : {"1", "2", "3"}) {
    check_golden_with_every_candidate(workload, "precoding-random",
                                      {{"weights", weights}, {"batch", batch}}, 2e-5, 1e-6);
  }
}

TEST_P(PrecodingKernel, EveryInferenceIsRightAtOddSizes) {
  const auto check = [&] {
    check_all({{"aps", "2"}, {"ues", "2"}, {"channels", "3"}, {"batch", "2"}});
    check_all(
        {{"aps", "19"}, {"ues", "5"}, {"channels", "2"}, {"batch", "5"}, {"widths", "4-3-17-9"}});
  };
  if (on_gpu()) return check();
  testing::for_each_simd_target([&](const char* target) {
    SCOPED_TRACE(target);
    check();
  });
}

TEST_P(PrecodingKernel, SeededShapesAreRight) {
  std::mt19937 random(4);
  const auto draw = [&](std::int64_t low, std::int64_t high) {
    return testing::between(random, low, high);
  };
  for (int trial = 0; trial < (testing::kSlowBuild ? 3 : 10); ++trial) {
    const std::int64_t aps = draw(2, 40);
    check_all({{"aps", std::to_string(aps)},
               {"ues", std::to_string(draw(2, std::min<std::int64_t>(aps, 12)))},
               {"channels", std::to_string(draw(1, 3))},
               {"batch", std::to_string(draw(1, 3))},
               {"environment", workloads::environment_names().at(trial % 4)},
               {"widths", fmt::format("4-{}-{}", draw(3, 64), draw(3, 64))}});
  }
}

TEST_P(PrecodingKernel, ShapesBeyondTheFastPathsAreRight) {
  check_all({{"aps", "5"}, {"ues", "3"}, {"channels", "1"}, {"widths", "4-70-8"}});
  if (testing::kSlowBuild) return;
  check_all({{"aps", "301"}, {"ues", "3"}, {"channels", "1"}, {"widths", "4-32-8"}});
  for (const char* ues : {"45", "78", "79"}) {
    expect_ok(workload, {{"aps", "90"}, {"ues", ues}, {"channels", "1"}, {"widths", "4-4"}});
  }
}

BENCH_ON_EACH_DEVICE(PrecodingKernel);

class PrecodingWorkload : public PrecodingKernel {};

TEST_P(PrecodingWorkload, MatchesTheGoldenCasesOfTheTrainedWeights) {
  if (!trained_folder()) GTEST_SKIP() << "BENCH_OLP_GNN_DIR does not name the trained weights";
  const testing::Flags flags{{"weights", *trained_folder() / "weights.npz"}};
  check_golden(workload, *trained_folder() / "precoding-urban", flags, 2e-4, 1e-6);
  if (testing::kSlowBuild) return;
  check_golden(workload, *trained_folder() / "precoding-los", flags, 2e-4, 1e-6);
  check_golden(workload, *trained_folder() / "precoding-rural", flags, 2e-4, 1e-6);
  check_collinear(flags);
}

TEST_P(PrecodingWorkload, ALargeCellIsRight) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  for (const Impl impl : {Impl::baseline, Impl::tuned}) {
    expect_ok(workload, {{"aps", "256"}, {"ues", "64"}, {"channels", "1"}}, impl);
  }
}

TEST_P(PrecodingWorkload, NearlyCollinearUsersAreRight) {
  check_collinear(testing::kSlowBuild ? testing::Flags{{"widths", "4-4"}} : testing::Flags{});
}

TEST_P(PrecodingWorkload, APhaseOfPiMayTakeEitherSide) {
  check_altered({{"aps", "12"}, {"ues", "4"}}, [](Gain* g) {
    for (int i = 0; i < 48; ++i) g[i] = {g[i].real(), i % 2 == 0 ? 0.0F : -0.0F};
  });
}

TEST_P(PrecodingWorkload, AZeroInThePseudoInverseMayHaveAnyPhase) {
  check_altered({{"aps", "3"}, {"ues", "2"}}, [](Gain* g) {
    for (const float gain : {1, 1, 1, 2, 1, 3}) *g++ = gain * 0x1p-20F;
  });
}

TEST_P(PrecodingWorkload, HasThreeStages) {
  const Result result = expect_ok(workload, {{"aps", "4"}, {"ues", "2"}});
  std::vector<std::string> names;
  for (const auto& stage : result.timings.value_or(Timings()).stages) names.push_back(stage.first);
  EXPECT_EQ(names, (std::vector<std::string>{"preprocess", "inference", "postprocess"}));
}

BENCH_ON_EACH_DEVICE(PrecodingWorkload);

TEST(Channels, HaveThePublishedStatistics) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  const std::map<std::string, std::pair<double, double>> published{{"urban", {-21.12, 2.20}},
                                                                   {"suburban", {-22.11, 2.38}},
                                                                   {"rural", {-22.03, 2.36}},
                                                                   {"los", {-19.90, 0.89}}};
  for (const std::string& environment : workloads::environment_names()) {
    Array channels(DType::complex64, {2000, 64, 18});
    workloads::draw_channels(environment, Random(1, "G"), channels);
    const auto count = static_cast<double>(channels.size());
    double mean = 0;
    double square = 0;
    Gain direction = 0;
    for (const Gain gain : std::span(channels.data<Gain>(), channels.size())) {
      const double power = std::log2(std::abs(gain));
      mean += power / count;
      square += power * power / count;
      direction += gain / std::abs(gain);
    }
    EXPECT_NEAR(mean, published.at(environment).first, 0.02) << environment;
    EXPECT_NEAR(std::sqrt(square - mean * mean), published.at(environment).second, 0.02)
        << environment;
    EXPECT_LT(std::abs(direction) / count, 0.005) << environment;
  }
}

}  // namespace
}  // namespace bench
