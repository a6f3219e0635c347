// Faults and controls that only a GPU has: other streams, atomics and the L2 cache.
#include "kernels/gemm/cuda.hpp"

#include <set>

#include "platform/cuda/attributes.hpp"
#include "platform/cuda/check.hpp"
#include "support/fault_test.hpp"
#include "workloads/matmul/matmul.hpp"

namespace bench {
namespace {

using platform::check_cuda;

// A stream that waits for no other unless it is told to.
class SideStream {
 public:
  SideStream() {
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    check_cuda(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "creating an event");
  }
  ~SideStream() {
    cudaEventDestroy(event_);
    cudaStreamDestroy(stream);
  }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;

  void fork_from(void* main) { order(static_cast<cudaStream_t>(main), stream); }
  void join(void* main) { order(stream, static_cast<cudaStream_t>(main)); }

  cudaStream_t stream = nullptr;

 private:
  void order(cudaStream_t first, cudaStream_t second) {
    check_cuda(cudaEventRecord(event_, first), "cudaEventRecord");
    check_cuda(cudaStreamWaitEvent(second, event_, 0), "cudaStreamWaitEvent");
  }

  cudaEvent_t event_ = nullptr;
};

kernels::Gemm bound_product(const Case& task, Context& context) {
  const auto size = [&](const char* name) { return task.params.integer(name); };
  return {context.input<float>("a"),
          context.input<float>("b"),
          context.output<float>("c"),
          size("m"),
          size("n"),
          size("k"),
          false,
          false};
}

class Streams : public testing::FaultTest {
 protected:
  // Queues the slow half of a product on the stream that it is given.
  using SlowHalf = std::function<void(void* stream)>;
  using Arrangement = std::function<void(const SlowHalf& queue, SideStream& side, void* main)>;

  // The slow half cannot take less than a set time, so a time that is too good shows without fail.
  Result expect_true_time(const Arrangement& arrange) {
    static constexpr double kLeastS = 2e-4;
    const auto in_halves = [&](const Case& task, Context& context, const Kernel&) -> Kernel {
      kernels::Gemm top = bound_product(task, context);
      top.m /= 2;
      kernels::Gemm bottom = top;
      bottom.a += top.m * top.k;
      bottom.c += top.m * top.n;
      const SlowHalf slow = [bottom](void* stream) {
        testing::cuda::queue_spin(1.1 * kLeastS, stream);
        kernels::cuda::gemm_baseline(
            {kernels::Element::float32, bottom, bottom.a, bottom.b, bottom.c}, stream);
      };
      return [=, side = std::make_shared<SideStream>(), main = context.stream()](Call&) {
        kernels::cuda::gemm_baseline({kernels::Element::float32, top, top.a, top.b, top.c}, main);
        arrange(slow, *side, main);
      };
    };
    Result result = measure_altered<workloads::Matmul>({{"size", "64"}}, in_halves);
    EXPECT_EQ(result.status, Status::ok) << result.reason;
    EXPECT_GT(result.timings.value().time_s.min, kLeastS);
    EXPECT_GT(result.timings.value().host_time_s.min, kLeastS);
    return result;
  }

  static bool warns(const Result& result, const std::string& code) {
    return std::ranges::count(result.warnings, code, &Warning::code) == 1;
  }
};

TEST_P(Streams, WorkOnAnotherStreamIsTimedAndReported) {
  for (const bool verify : {true, false}) {
    method.verify = verify;
    EXPECT_TRUE(warns(expect_true_time([](auto& queue, auto& side, void*) { queue(side.stream); }),
                      "other-stream"));
  }
}

TEST_P(Streams, WorkOnEitherDefaultStreamIsTimedAndReported) {
  EXPECT_TRUE(warns(expect_true_time([](auto& queue, auto&, void*) { queue(cudaStreamLegacy); }),
                    "launch-gaps"));
  EXPECT_TRUE(warns(expect_true_time([](auto& queue, auto&, void*) { queue(cudaStreamPerThread); }),
                    "other-stream"));
}

TEST_P(Streams, AForkThatIsNeverJoinedIsTimedAndReported) {
  const Result result = expect_true_time([](auto& queue, SideStream& side, void* main) {
    side.fork_from(main);
    queue(side.stream);
  });
  EXPECT_TRUE(warns(result, "launch-gaps"));
}

TEST_P(Streams, AForkThatIsJoinedIsRecordedLikeAnyKernel) {
  const Result result = expect_true_time([](auto& queue, SideStream& side, void* main) {
    side.fork_from(main);
    queue(side.stream);
    side.join(main);
  });
  EXPECT_EQ(result.timings.value().timer, Timer::graph);
  EXPECT_FALSE(warns(result, "other-stream") || warns(result, "launch-gaps"));
}

BENCH_ON_THE_GPU(Streams);

class AtomicSums final : public Workload {
 public:
  static constexpr int kCount = 1 << 16;
  static constexpr int kBins = 256;

  [[nodiscard]] Description describe() const override { return {"sums", "", {}}; }
  [[nodiscard]] Problem problem(const Case& /*task*/) const override {
    return {{{"x", DType::float32, {kCount}}, {"y", DType::float32, {kBins}, Role::output}}, {}};
  }
  [[nodiscard]] Kernel prepare(const Case& /*task*/, Context& context) const override {
    return [x = context.input<float>("x"), y = context.output<float>("y"),
            stream = context.stream()](Call&) {
      testing::cuda::queue_atomic_sums(x, kCount, y, kBins, stream);
    };
  }
  void verify(const Case& /*task*/, Verifier& verifier) const override {
    std::vector<double> y(kBins);
    for (int i = 0; i < kCount; ++i) y[i % kBins] += verifier.input("x").data<float>()[i];
    verifier.expect("y", 0, y);
  }
};

using GpuCheck = testing::FaultTest;

TEST_P(GpuCheck, ASumByAtomicsPasses) {
  method.stopping.reps = 20;
  const AtomicSums workload;
  const Result result = measure(workload, spec_for(workload, request_for({})));
  EXPECT_EQ(result.status, Status::ok) << result.reason;
  EXPECT_GT(result.runs_checked, 20);
}

TEST_P(GpuCheck, TheSplitProductTakesTheWrongScaleForAStretch) {
  const auto wrongly_scaled = [](const Case& task, Context& context, const Kernel&) -> Kernel {
    const kernels::Gemm gemm = bound_product(task, context);
    return
        [gemm, stream = context.stream(),
         workspace = context.scratch<std::byte>(kernels::cuda::split_memory(gemm).reusable_bytes)](
            Call&) { testing::cuda::queue_split_with_first_scales(gemm, workspace, stream); };
  };
  expect_caught<workloads::Matmul>({{"precision", "split"}}, "in the mixed scales check",
                                   wrongly_scaled);
}

std::size_t persisting_bytes() {
  std::size_t bytes = 0;
  check_cuda(cudaDeviceGetLimit(&bytes, cudaLimitPersistingL2CacheSize), "cudaDeviceGetLimit");
  return bytes;
}

TEST_P(GpuCheck, AColdRunHasNoCacheSetAsideAndTheNextCaseHasTheUsual) {
  const int most = platform::cuda_attribute(cudaDevAttrMaxPersistingL2CacheSize);
  if (most == 0) GTEST_SKIP() << "this GPU cannot set part of its cache aside";
  const std::size_t usual = persisting_bytes();
  std::set<std::size_t> seen;
  const testing::Altered<workloads::Matmul> workload([&](auto&, auto&, auto& right) -> Kernel {
    return [&seen, most, right](Call& call) {
      seen.insert(persisting_bytes());
      check_cuda(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, most), "cudaDeviceSetLimit");
      right(call);
    };
  });
  CaseSpec spec = spec_for(workload, request_for({{"size", "32"}}));
  spec.settings.cache = Cache::cold;
  spec.settings.clock = Clock::host;
  method.verify = false;  // Only timed runs are made then.
  ASSERT_EQ(measure(workload, spec).status, Status::ok);
  EXPECT_EQ(seen, std::set<std::size_t>{0});
  device.reset();
  EXPECT_EQ(persisting_bytes(), usual);
}

BENCH_ON_THE_GPU(GpuCheck);

}  // namespace
}  // namespace bench
