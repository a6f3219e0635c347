// Runs the workloads with the limits of older and smaller cards, on whichever card is present. A
// launch that asks for more shared memory than the lowered limit fails, as it would on that card.
#include "platform/cuda/attributes.hpp"
#include "support/workload_test.hpp"
#include "workloads/cnn/cnn.hpp"
#include "workloads/cnn/layer_plans.hpp"
#include "workloads/curvature/curvature.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/precoding/precoding.hpp"

namespace bench {
namespace {

// While one exists, the code sees a card with these limits.
class Card {
 public:
  Card(int major, int shared_kib)
      : major_(cudaDevAttrComputeCapabilityMajor, major),
        shared_(cudaDevAttrMaxSharedMemoryPerBlockOptin, shared_kib << 10) {}

  static Card turing() { return {7, 64}; }
  static Card ada() { return {8, 99}; }

 private:
  platform::AttributeCap major_;
  platform::AttributeCap shared_;
};

class SmallerCards : public testing::WorkloadTest {
 protected:
  SmallerCards() { method.stopping = {.warmup_runs = 0, .reps = 1}; }

  void check_each_card(const Workload& workload, const testing::Flags& flags) {
    for (const auto make : {Card::turing, Card::ada}) {
      SCOPED_TRACE(make == Card::turing ? "Turing" : "Ada");
      const Card card = make();
      expect_every_candidate_ok(workload, flags);
    }
  }

  // The last candidates are those with the least precision.
  std::string least_arithmetic(const Workload& workload, const testing::Flags& flags) {
    method.choices = {99};
    return std::get<std::string>(expect_ok(workload, flags).metrics.at("arithmetic"));
  }

  // At this width a layer's weights take 50 kB, and 128 nodes take 35 kB more.
  testing::Flags wide_graph{{"aps", "64"}, {"ues", "5"}, {"channels", "1"}, {"widths", "4-64-64"}};
};

TEST_P(SmallerCards, PrecodingLeavesOutWhatDoesNotFit) {
  const workloads::Precoding precoding;
  check_each_card(precoding, wide_graph);
  const auto candidates = [&](const Card& /*card*/) {
    return expect_ok(precoding, wide_graph).choices.value().candidates.front();
  };
  EXPECT_EQ(candidates(Card::turing()), 3);
  if (platform::cuda_attribute(cudaDevAttrComputeCapabilityMajor) >= 8) {
    EXPECT_EQ(candidates(Card::ada()), 5);
  }
}

TEST_P(SmallerCards, PrecodingSaysSoIfNothingFits) {
  const Card card(6, 48);
  const workloads::Precoding precoding;
  try {
    measure(precoding, spec_for(precoding, request_for(wide_graph)));
    ADD_FAILURE() << "the case ran";
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    EXPECT_NE(message.find("too little shared memory"), std::string::npos) << message;
  }
}

TEST_P(SmallerCards, CurvatureIsRight) {
  const workloads::Curvature curvature;
  for (const char* precision : {"fp32", "split"}) {
    for (const char* shape : {"1-128-1", "1-192-1", "1-256-1"}) {
      check_each_card(curvature, {{"net", "rnn"},
                                  {"shape", shape},
                                  {"batch", "11"},
                                  {"steps", "6"},
                                  {"precision", precision}});
    }
    check_each_card(
        curvature,
        {{"net", "ff"}, {"shape", "1-129-323-1"}, {"batch", "191"}, {"precision", precision}});
  }
}

TEST_P(SmallerCards, MatmulIsRight) {
  const workloads::Matmul matmul;
  for (const char* precision : {"fp32", "split", "bf16"}) {
    for (const char* m : {"16", "256"})
      check_each_card(matmul, {{"m", m}, {"n", "512"}, {"k", "512"}, {"precision", precision}});
  }
  const Card card = Card::turing();
  for (const char* precision : {"split", "tf32", "bf16"})
    EXPECT_EQ(least_arithmetic(matmul, {{"size", "256"}, {"precision", precision}}), "fp32");
}

TEST_P(SmallerCards, CnnIsRightAndClaimsNoTensorCoresBeforeAmpere) {
  try {
    const workloads::cnn::LayerLibrary library(GetParam(), device->stream());
  } catch (const UnavailableError& error) {
    GTEST_SKIP() << error.what();
  }
  const workloads::cnn::Cnn cnn;
  for (const char* precision : {"fp32", "split", "tf32", "fp16", "bf16"}) {
    const testing::Flags flags{{"model", "resnet50"}, {"size", "33"}, {"precision", precision}};
    {
      const Card card = Card::turing();
      EXPECT_EQ(least_arithmetic(cnn, flags), "fp32") << precision;
    }
    // With no choice forced, every candidate is launched to be timed.
    method.choices = {};
    const Card card = Card::ada();
    expect_ok(cnn, flags);
  }
}

BENCH_ON_THE_GPU(SmallerCards);

}  // namespace
}  // namespace bench
