#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <string>

#include "harness/measure.hpp"
#include "harness/prepared_case.hpp"
#include "platform/inventory.hpp"
#include "runner/sweep.hpp"

namespace bench::testing {

/// A test that runs on the CPU and on the first GPU, and shows as skipped where there is no GPU.
class DeviceTest : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    static platform::Inventory inventory(kDefaultSysfsRoot);
    if (on_gpu() && inventory.cuda().devices.empty()) GTEST_SKIP() << inventory.cuda().why_none;
    info = inventory.select({name_of(GetParam())}).front();
    device = platform::open_device(info, kDefaultSysfsRoot);
  }

  static bool on_gpu() { return GetParam() == DeviceKind::cuda; }

  /// The case that these flags give on this device.
  [[nodiscard]] CaseSpec spec_for(const Workload& workload, const runner::Request& request) const {
    CaseSpec spec{workload.describe().name,
                  request.impls.front(),
                  runner::expand_sweep(workload, request).front().params,
                  info,
                  {}};
    spec.settings.clock = on_gpu() ? Clock::device : Clock::host;
    return spec;
  }

  /// Measures and checks the case with few samples. Inputs that are not given are generated.
  Result measure(const Workload& workload, const CaseSpec& spec, Arrays inputs = {},
                 const harness::Observer& observer = {},
                 const harness::Instruments& instruments = {}) {
    Result result;
    result.spec = spec;
    harness::generate_inputs(workload, spec, inputs);
    harness::measure(workload, method, inputs, *device, observer, result, instruments);
    return result;
  }

  /// A copy of `values` on the device.
  template <class T>
  platform::Memory upload(const std::vector<T>& values) {
    platform::Memory memory = device->allocate(values.size() * sizeof(T));
    device->copy(memory.get(), values.data(), values.size() * sizeof(T));
    device->synchronize();
    return memory;
  }

  template <class T>
  std::vector<T> download(const platform::Memory& memory, std::size_t count) {
    std::vector<T> values(count);
    device->copy(values.data(), memory.get(), count * sizeof(T));
    device->synchronize();
    return values;
  }

  DeviceInfo info;
  std::unique_ptr<platform::Device> device;
  Method method = [] {
    Method quick;
    quick.stopping = {.warmup_runs = 1, .reps = 2};
    return quick;
  }();
};

/// Under a sanitizer or an emulator the references are a hundred times slower, so large cases are
/// cut down.
#if defined(__SANITIZE_ADDRESS__) || defined(BENCH_EMULATED)
inline constexpr bool kSlowBuild = true;
#else
inline constexpr bool kSlowBuild = false;
#endif

/// A file of the tests' own, unless `name` is an absolute path.
inline std::string data_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "test-data" / name;
}

}  // namespace bench::testing

#define BENCH_ON_EACH_DEVICE(Suite)                                                         \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values(DeviceKind::cpu, DeviceKind::cuda), \
                           [](const auto& test) { return name_of(test.param); })

#define BENCH_ON_THE_GPU(Suite)                                            \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values(DeviceKind::cuda), \
                           [](const auto& test) { return name_of(test.param); })
