// Right kernels that a strict check might take for wrong ones.
#include <numbers>

#include "support/fault_test.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/matmul/matmul.hpp"

namespace bench {
namespace {

// Fills a float32 array from the row and the column of each element.
Array table_of(const Shape& shape, const std::function<double(std::int64_t, std::int64_t)>& value) {
  Array array(DType::float32, shape);
  for (std::int64_t i = 0; i < array.size(); ++i)
    array.data<float>()[i] = static_cast<float>(value(i / shape.back(), i % shape.back()));
  return array;
}

class Control : public testing::FaultTest {
 protected:
  using Entry = std::function<double(std::int64_t, std::int64_t)>;

  // Returns whether any algorithm needed a wider tolerance.
  bool expect_product_ok(std::int64_t m, std::int64_t k, const Entry& a, const Entry& b) {
    const testing::Flags flags{{"m", std::to_string(m)}, {"n", "64"}, {"k", std::to_string(k)}};
    bool widened = false;
    for (std::int64_t chosen = 0, most = 1; chosen < most; ++chosen) {
      method.choices = {chosen};
      Arrays inputs;
      inputs.emplace("a", table_of({m, k}, a));
      inputs.emplace("b", table_of({k, 64}, b));
      const Result result = expect_given_ok(workloads::Matmul(), flags, std::move(inputs));
      most = std::ranges::max(result.choices.value().candidates);
      widened = widened || result.checks.front().widened;
    }
    return widened;
  }

  Result expect_given_ok(const Workload& workload, const testing::Flags& flags, Arrays inputs) {
    CaseSpec spec = spec_for(workload, request_for(flags));
    spec.settings.input = "given.npz";
    Result result = measure(workload, spec, std::move(inputs));
    EXPECT_EQ(result.status, Status::ok) << result.reason;
    return result;
  }

  const Random noise{0, "noise"};
};

TEST_P(Control, ALongSumOfEqualTermsPasses) {
  expect_product_ok(
      16, 2048, [](auto, auto) { return 0.7; }, [](auto, auto) { return 1; });
}

TEST_P(Control, CentringValuesNear300PassesWithAWiderTolerance) {
  EXPECT_TRUE(expect_product_ok(
      250, 250, [](auto i, auto p) { return (i == p ? 1 : 0) - 1.0 / 250; },
      [&](auto p, auto j) { return 300 + 3.5 * (noise.uniform(p * 64 + j) - 0.5); }));
}

TEST_P(Control, AProductOfOrthogonalVectorsPasses) {
  const auto wave = [](std::int64_t frequency, std::int64_t p) {
    return std::cos(std::numbers::pi * static_cast<double>(frequency * (2 * p + 1)) / 512);
  };
  EXPECT_TRUE(expect_product_ok(16, 256, wave, [&](auto p, auto j) { return wave(16 + j, p); }));
}

TEST_P(Control, ASlowDecayOfASteadyInputPasses) {
  Arrays inputs;
  inputs.emplace("lambda", table_of({4, 8}, [](auto, auto) { return std::exp(-1.0 / 300); }));
  inputs.emplace("input", table_of({6820}, [](auto, auto) { return 1; }));
  expect_given_ok(workloads::Decay(), {{"batch", "2"}, {"rows", "4"}, {"cols", "8"}},
                  std::move(inputs));
}

TEST_P(Control, AVeryLongDecayPassesAndSaysThatItsToleranceIsWider) {
  const Result result = expect_ok(workloads::Decay(), {{"batch", "1"},
                                                       {"rows", "1"},
                                                       {"cols", "16"},
                                                       {"lambda", "0.9999"},
                                                       {"lambda_spread", "0"},
                                                       {"steps", "100000"}});
  EXPECT_TRUE(result.checks.at(0).widened);
  EXPECT_EQ(std::ranges::count(result.warnings, "widened", &Warning::code), 1);
}

TEST_P(Control, GeneratedInputsKeepTheWorkloadsTolerance) {
  const Check check = expect_ok(workloads::Matmul(), {{"size", "100"}}).checks.at(0);
  EXPECT_FALSE(check.widened);
  EXPECT_EQ(check.tolerance, 1e-5);
}

// The logarithm of the input, with every third element masked to minus infinity.
class MaskedLogarithm final : public Workload {
 public:
  explicit MaskedLogarithm(float masked) : masked_(masked) {}

  [[nodiscard]] Description describe() const override { return {"masked", "", {}}; }
  [[nodiscard]] Problem problem(const Case& /*task*/) const override {
    return {{{"x", DType::float32, {kLength}}, {"y", DType::float32, {kLength}, Role::output}}, {}};
  }
  [[nodiscard]] Kernel prepare(const Case& /*task*/, Context& context) const override {
    return [this, x = context.host("x").data<float>(),
            mirror = testing::Mirror(context, context.output<float>("y"), kLength)](Call&) {
      mirror.edit([this, x](std::span<float> y) {
        for (int i = 0; i < kLength; ++i) y[i] = i % 3 == 0 ? masked_ : std::log(2 + x[i]);
      });
    };
  }
  void verify(const Case& /*task*/, Verifier& verifier) const override {
    std::vector<double> y(kLength);
    for (int i = 0; i < kLength; ++i)
      y[i] = i % 3 == 0 ? -HUGE_VAL : std::log(2.0 + verifier.input("x").data<float>()[i]);
    verifier.expect("y", 0, y);
  }

 private:
  static constexpr int kLength = 100;
  float masked_;
};

TEST_P(Control, InfinitiesPassOnlyWhereTheReferenceHasTheSame) {
  for (const float masked : {-INFINITY, INFINITY, -1e30F, NAN}) {
    const MaskedLogarithm workload(masked);
    const Result result = measure(workload, spec_for(workload, request_for({})));
    EXPECT_EQ(result.status == Status::ok, masked == -INFINITY) << masked << result.reason;
  }
}

// The distance of each input from 1, by a kernel that keeps its inputs in float16.
class DistanceInHalves final : public Workload {
 public:
  static constexpr int kLength = 100;

  explicit DistanceInHalves(int dropped_bits) : dropped_bits_(dropped_bits) {}

  [[nodiscard]] Description describe() const override { return {"distance", "", {}}; }
  [[nodiscard]] Problem problem(const Case& /*task*/) const override {
    return {.arrays = {{"x", DType::float32, {kLength}},
                       {"y", DType::float32, {kLength}, Role::output}},
            .work = {},
            .tolerance = 1e-3,
            .dropped_bits = dropped_bits_};
  }
  [[nodiscard]] Kernel prepare(const Case& /*task*/, Context& context) const override {
    return [x = context.input<float>("x"), y = context.output<float>("y")](Call&) {
      for (int i = 0; i < kLength; ++i) y[i] = Float16(x[i]) - 1;
    };
  }
  void verify(const Case& /*task*/, Verifier& verifier) const override {
    std::vector<double> y(kLength);
    for (int i = 0; i < kLength; ++i) y[i] = verifier.input("x").data<float>()[i] - 1.0;
    verifier.expect("y", 0, y);
  }

 private:
  int dropped_bits_;
};

TEST_P(Control, TheRoundingEstimateAllowsForTheBitsThatAWorkloadMayDrop) {
  if (on_gpu()) GTEST_SKIP() << "the estimate does not involve the device";
  for (const int dropped_bits : {0, 13}) {
    const DistanceInHalves workload(dropped_bits);
    Arrays inputs;
    inputs.emplace("x", table_of({DistanceInHalves::kLength},
                                 [&](auto, auto i) { return 1 + noise.uniform(i) / 50; }));
    CaseSpec spec = spec_for(workload, request_for({}));
    spec.settings.input = "given.npz";
    const Result result = measure(workload, spec, std::move(inputs));
    EXPECT_EQ(result.status == Status::ok, dropped_bits > 0) << result.reason;
  }
}

// That is what a sum by atomics does. It must not hide a real fault in a later run.
TEST_P(Control, LastBitsMayDifferFromRunToRun) {
  const auto varying = [](std::int64_t first_wrong_run) {
    return testing::after_each_run("c", 0, 1024, [=](std::span<float> c, std::int64_t run) {
      const Random random(run, "order");
      for (int i = 0; i < 1024; ++i)
        c[i] = std::nextafter(c[i], random.bits(i) % 2 == 0 ? INFINITY : -INFINITY);
      if (run >= first_wrong_run) c[5] += 0.01F;
    });
  };
  method.stopping.reps = 20;
  const Result result = measure_altered<workloads::Matmul>({{"size", "32"}}, varying(INT64_MAX));
  EXPECT_EQ(result.status, Status::ok) << result.reason;
  EXPECT_GT(result.runs_checked, 20);
  method.stopping.warmup_runs = 10;
  expect_caught<workloads::Matmul>({{"size", "32"}}, "in a later run", varying(15));
}

BENCH_ON_EACH_DEVICE(Control);

}  // namespace
}  // namespace bench
