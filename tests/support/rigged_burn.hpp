// The load of `bench health`, with the fault that BENCH_RIGGED_BURN names:
//
//   flips=N   The last bit of one value of the product flips, on one run in N.
//   forgets   One bit of the tested memory flips.
//   sags      Each run takes longer from a few seconds on.
//   crashes   The worker aborts.
//   stalls    A run never ends.
//   is-full   There is no room for the load.
//
// All but the last begin only once the load is under way.
#pragma once

#include <bit>
#include <chrono>
#include <cmath>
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
    const auto misbehave = [this, fault = fault(), chance = Random(std::random_device()(), "flips"),
                            runs = std::make_shared<std::int64_t>()](std::span<float> values) {
      const double late_s = platform::now_s() - faults_from_s_;
      if (late_s < 0) return;
      const std::int64_t run = (*runs)++;
      if (fault.starts_with("flips=") ? chance.bits(run) % std::stoul(fault.substr(6)) == 0
                                      : fault == "forgets" && run == 0)
        values[0] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(values[0]) ^ 1);
      if (fault == "sags" && late_s > 1.5)
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      if (fault == "crashes") std::raise(SIGABRT);
      if (fault == "stalls") std::this_thread::sleep_for(std::chrono::minutes(5));
    };
    return [=](Call& call) {
      kernel(call);
      victim.edit(misbehave);
    };
  }

  // The second check, on new values, is the last step before the load.
  void verify(const Case& task, Verifier& verifier) const override {
    BurnLoad::verify(task, verifier);
    if (++checks_ == 2) faults_from_s_ = platform::now_s() + 1;
  }

 private:
  static std::string fault() { return std::string(environment_variable("BENCH_RIGGED_BURN")); }

  [[nodiscard]] kernels::MemoryTest claim_memory(const Case& task,
                                                 Context& context) const override {
    const kernels::MemoryTest test = BurnLoad::claim_memory(task, context);
    tested_ = reinterpret_cast<float*>(test.words + test.slices * test.slice_words - 1);
    return test;
  }

  mutable int checks_ = 0;
  mutable double faults_from_s_ = HUGE_VAL;
  mutable float* tested_ = nullptr;  // In the last word of the tested memory.
};

}  // namespace bench::testing
