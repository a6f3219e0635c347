// The command line with one more workload: decay, with a kernel that misbehaves as --fault says.
// The load of `health` misbehaves too, if support/rigged_burn.hpp's variable is set.
#include <sched.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "bench/bench.hpp"
#include "kernels/decay/cpu.hpp"
#include "kernels/decay/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "platform/device.hpp"
#include "runner/version.hpp"
#include "runner/worker.hpp"
#include "support/cuda_tools.hpp"
#include "support/mirror.hpp"
#include "support/rigged_burn.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/gauges/gauges.hpp"

#if BENCH_HAS_CUDA
#include "platform/cuda/check.hpp"
#endif

namespace bench {
namespace {

void advance(const kernels::Decay& decay, void* stream) {
  if constexpr (platform::kHasCuda) {
    if (stream != nullptr) return kernels::cuda::decay_tuned(decay, stream);
  }
  kernels::cpu::decay_tuned(decay, 1);
}

void wait_for([[maybe_unused]] void* stream) {
#if BENCH_HAS_CUDA
  if (stream == nullptr) return;
  platform::check_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "the rigged wait");
#endif
}

// A GPU hangs in a kernel of its own. That ends at last, in case the test that started it is lost.
void hang([[maybe_unused]] void* stream) {
  if constexpr (platform::kHasCuda) {
    if (stream != nullptr) return testing::cuda::queue_spin(60, stream);
  }
  std::this_thread::sleep_for(std::chrono::hours(1));
}

bool has_runners_first_cpu() {
  cpu_set_t runners{};
  sched_getaffinity(getppid(), sizeof(runners), &runners);
  int first = 0;
  while (first < CPU_SETSIZE - 1 && !CPU_ISSET(first, &runners)) ++first;
  return sched_getcpu() == first;
}

class Rigged final : public workloads::Decay {
 public:
  [[nodiscard]] Description describe() const override {
    Description description = Decay::describe();
    description.name = "rigged";
    description.impls = {Impl::tuned};
    for (Parameter& parameter : description.parameters) {
      if (parameter.name == "batch" || parameter.name == "rows" || parameter.name == "cols") {
        parameter.default_value = "3";
      }
    }
    description.parameters.push_back(Parameter::choice(
        "fault", "",
        {"none", "wrong", "skips-early", "idles", "crashes", "throws", "lacks-library", "strays",
         "waits", "chatters", "sleeps", "hangs", "hangs-later", "first-core-lags", "whole-tiles",
         "flickers", "tires", "stalls", "loads-slowly"}));
    return description;
  }

  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override {
    const std::string fault = task.params.text("fault");
    kernels::Decay decay{context.output<float>("state"), context.input<float>("lambda"),
                         context.input<float>("input"),  context.host("state").size(),
                         context.host("lambda").size(),  task.params.integer("steps")};
    if (fault == "lacks-library") throw UnavailableError("libimaginary is unavailable");
    if (fault == "chatters") std::printf("a library's chatter in %d\n", getpid());
    if (fault == "wrong") --decay.steps;
    if (fault == "whole-tiles" && decay.cells > 16 && decay.cells % 16 != 0) --decay.steps;
    if (fault == "strays") decay.state += std::int64_t{1} << 40;
    if (fault == "skips-early") {
      decay.input += decay.steps - 500;
      decay.steps = 500;
    }
    // From 40 rows on, the runner's first CPU is the slower, and below that the others are.
    const bool lags = fault == "first-core-lags" &&
                      (task.params.integer("rows") >= 40) == has_runners_first_cpu();
    const testing::Mirror first_element(context, decay.state, 1);
    const auto flicker = [chance = Random(task.seed, "flickers"),
                          runs = std::make_shared<std::int64_t>()](std::span<float> values) {
      if (chance.bits((*runs)++) % 50 == 0) values[0] += 1;
    };
    return [=, stream = context.stream(), start_s = platform::now_s(), runs = 0](Call&) mutable {
      if (fault == "tires" && platform::now_s() - start_s > 1) return;
      if (fault == "idles" && runs++ > 0) return;
      if (fault == "crashes") std::raise(SIGABRT);
      if (fault == "throws") throw std::runtime_error("the kernel gave up");
      if (fault == "sleeps" || lags) std::this_thread::sleep_for(std::chrono::milliseconds(20));
      if (fault == "loads-slowly" && runs++ == 0)
        std::this_thread::sleep_for(std::chrono::milliseconds(600));
      const bool stalls = fault == "stalls" && platform::now_s() - start_s > 8;
      if (fault == "hangs" || (fault == "hangs-later" && runs++ > 0) || stalls) hang(stream);
      advance(decay, stream);
      if (fault == "flickers") first_element.edit(flicker);
      if (fault == "waits") wait_for(stream);
    };
  }
};

// It has parameters with the names of options that are newer than it.
class Elder final : public workloads::Decay {
 public:
  [[nodiscard]] Description describe() const override {
    Description description = Decay::describe();
    description.name = "rigged-elder";
    description.parameters.push_back(Parameter::choice("timeout", "", {"short", "long"}));
    description.parameters.push_back(Parameter::choice("trials", "", {"few", "many"}));
    return description;
  }
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == bench::runner::kWorkerArgument &&
      bench::testing::RiggedBurn::is_wanted()) {
    bench::Workloads gauges = bench::workloads::with_gauges({});
    gauges.push_back(std::make_shared<bench::testing::RiggedBurn>());  // The last of a name counts.
    return bench::runner::serve(gauges, {});
  }
  return bench::main(argc, argv,
                     {std::make_shared<bench::Rigged>(), std::make_shared<bench::Elder>()},
                     bench::runner::kLibraryBuild);
}
