// The load of `bench health`, with the fault that BENCH_RIGGED_BURN names:
//
//   flips=N   The last bit of one value of the product flips, on one run in N.
//   forgets   One bit of the tested memory flips.
//   sags      Each run takes longer from a few seconds on.
//   crashes   The worker aborts.
//   stalls    A run never ends.
//   is-full   There is no room for the load.
//
// All but the last begin only once the load is well under way.
#pragma once

#include <bit>
#include <chrono>
#include <csignal>
#include <memory>
#include <random>
#include <string>
#include <thread>

#include "platform/device.hpp"
#include "support/mirror.hpp"
#include "text/environment.hpp"
#include "workloads/gauges/burn.hpp"

namespace bench::testing {

class RiggedBurn final : public workloads::BurnLoad {
 public:
  static bool is_wanted() { return !fault().empty(); }

  [[nodiscard]] Kernel prepare(const Case& task, Context& context) const override {
    if (fault() == "is-full") context.reserve(std::int64_t{1} << 46);
    const Kernel kernel = BurnLoad::prepare(task, context);
    // Work that is queued like this is part of a recorded run too.
    const Mirror victim(context, fault() == "forgets" ? tested_ : context.output<float>("c"), 1);
    const auto misbehave = [fault = fault(), chance = Random(std::random_device()(), "flips"),
                            start_s = platform::now_s() + (task.device == DeviceKind::cpu ? 1 : 3),
                            runs = std::make_shared<std::int64_t>()](std::span<float> values) {
      const double late_s = platform::now_s() - start_s;
      if (late_s < 0) return;
      const std::int64_t run = (*runs)++;
      if (fault.starts_with("flips=") ? chance.bits(run) % std::stoul(fault.substr(6)) == 0
                                      : fault == "forgets" && run == 0)
        values[0] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(values[0]) ^ 1);
      if (fault == "sags" && late_s > 2)
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      if (fault == "crashes") std::raise(SIGABRT);
      if (fault == "stalls") std::this_thread::sleep_for(std::chrono::minutes(5));
    };
    return [=](Call& call) {
      kernel(call);
      victim.edit(misbehave);
    };
  }

 private:
  static std::string fault() { return environment_variable("BENCH_RIGGED_BURN"); }

  [[nodiscard]] kernels::MemoryTest claim_memory(const Case& task,
                                                 Context& context) const override {
    const kernels::MemoryTest test = BurnLoad::claim_memory(task, context);
    tested_ = reinterpret_cast<float*>(test.words + test.slices * test.slice_words - 1);
    return test;
  }

  mutable float* tested_ = nullptr;  // In the last word of the tested memory.
};

}  // namespace bench::testing
