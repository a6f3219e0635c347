#include "sensors/gpu_sensors.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "files/temporary_folder.hpp"
#include "harness/gpu_log.hpp"
#include "process/child_process.hpp"
#include "sensors/gpu_users.hpp"
#include "support/fake_driver.hpp"

namespace bench::sensors {
namespace {

using testing::FakeDriver;
using Wide = unsigned long long;

TEST(GpuSensors, FindsTheGpuByItsBusOrSaysWhyNot) {
  FakeDriver driver;
  EXPECT_EQ(driver.open().fault(), "");
  EXPECT_NE(driver.open("another bus").energy().domain.reason.find("cannot reach cuda:0"),
            std::string::npos);
  driver.add<void>("nvmlInit_v2", nullptr);
  EXPECT_NE(driver.open().fault().find("libnvidia-ml"), std::string::npos);
  EXPECT_FALSE(driver.open().state().temperature_c);
}

TEST(GpuSensors, TakesOldOrNewFunctionsAndEachMayBeMissing) {
  FakeDriver driver;
  driver.add(
      "nvmlDeviceGetTemperature", +[](void*, int, unsigned* value) {
        *value = 50;
        return 0;
      });
  driver.gives<Wide, 0x1>("nvmlDeviceGetCurrentClocksThrottleReasons");
  GpuState state = driver.open().state();
  EXPECT_EQ(state.temperature_c, 50);
  EXPECT_TRUE(state.throttle_reasons && !state.is_throttled()) << "idling is no throttle";
  EXPECT_FALSE(state.sm_clock_hz);

  driver.add(
      "nvmlDeviceGetTemperatureV", +[](void*, int* request) {
        request[2] = 60;
        return 0;
      });
  driver.gives<Wide, 0x4D>("nvmlDeviceGetCurrentClocksEventReasons");
  state = driver.open().state();
  EXPECT_EQ(state.temperature_c, 60);
  EXPECT_EQ(state.throttle_reasons,
            (std::set<std::string>{"hardware-slowdown", "power-cap", "thermal"}));
}

TEST(GpuSensors, IntegratesPowerBesideACounterOrWithoutOne) {
  FakeDriver driver;
  EXPECT_FALSE(driver.open().energy().read_j);
  driver.gives<unsigned, 250'000>("nvmlDeviceGetPowerUsage");
  const EnergySensor summed = driver.open().energy();
  EXPECT_EQ(summed.domain.method, EnergyMethod::integrated_power);
  summed.read_j(10);
  EXPECT_EQ(summed.read_j(12), 500);

  driver.gives<Wide, 7000>("nvmlDeviceGetTotalEnergyConsumption");
  const EnergySensor counted = driver.open().energy();
  EXPECT_EQ(counted.read_j(0), 7);
  counted.integrate_power_j(10);
  EXPECT_EQ(counted.integrate_power_j(12), 500);
  driver.add(
      "nvmlDeviceGetMigMode", +[](void*, unsigned* now, unsigned*) {
        *now = 1;
        return 0;
      });
  EXPECT_NE(driver.open().energy().domain.reason.find("MIG"), std::string::npos);
}

TEST(GpuSensors, ListsProcessesIfTheDriverCan) {
  FakeDriver driver;
  driver.add(
      "nvmlDeviceGetComputeRunningProcesses_v3", +[](void*, unsigned*, void*) { return 3; });
  EXPECT_TRUE(driver.open().processes().empty());
  driver.add(
      "nvmlDeviceGetComputeRunningProcesses_v2", +[](void*, unsigned* count, void* entries) {
        const std::array<unsigned, 7> words{41, 0, 0, 0, 0, 0, 42};  // An entry has 24 bytes.
        std::memcpy(entries, words.data(), sizeof(words));
        *count = 2;
        return 0;
      });
  EXPECT_EQ(driver.open().processes(), (std::vector{41, 42}));
}

TEST(GpuUsers, OurOwnAreTheDescendantsThatHaveTheDriverOpen) {
  const TemporaryFolder folder;
  folder.write("nvidia0", "");
  const std::string driver = std::filesystem::canonical(folder.path()) / "nvidia";
  const int file = open((driver + "0").c_str(), O_RDONLY | O_CLOEXEC);
  const process::ChildProcess on_cpu({.words = {"sleep", "600"}});
  const process::ChildProcess on_gpu({.words = {"sleep", "600"}, .descriptors = {{file, 99}}});
  close(file);
  const std::vector<int> own = own_gpu_users(getpid(), {driver});
  ASSERT_EQ(own.size(), 2U);
  EXPECT_EQ(own.front(), getpid());
  EXPECT_TRUE(std::filesystem::exists("/proc/" + std::to_string(own.back()) + "/fd/99"));
}

TEST(GpuUsers, IdleWorkersAreNotStrangers) {
  EXPECT_EQ(count_other_users({10, 11}, {11, 10}), 0);
  EXPECT_EQ(count_other_users({10, 11, 99}, {11, 10}), 1);
  EXPECT_EQ(count_other_users({11, 99}, {11, 10}), 1) << "worker 10 is on another GPU";
}

TEST(GpuUsers, InAContainerOnlyTheLengthOfTheListCounts) {
  EXPECT_EQ(count_other_users({5010, 5011}, {11, 10}), 0);
  EXPECT_EQ(count_other_users({5011}, {11, 10}), 0);
  EXPECT_EQ(count_other_users({5010, 5011, 5099}, {11, 10}), 1);
  EXPECT_EQ(count_other_users({1, 1, 1}, {11, 10}), 1);
  EXPECT_FALSE(count_other_users({}, {11})) << "a list without this process tells nothing";
}

TEST(GpuLog, FlagsThrottledSamplesAndLeavesOutTheWarmUp) {
  int stretch = 0;
  harness::GpuLog log([&] {
    GpuState state{.temperature_c = stretch < 4 ? 90 : 40 + stretch,
                   .throttle_reasons = std::set<std::string>()};
    if (stretch < 4 || stretch == 8)
      state.throttle_reasons->insert(stretch < 4 ? "thermal" : "power-cap");
    return state;
  });
  // Every other stretch is followed by a reading.
  for (; stretch < 12; ++stretch) log.note_stretch(0.03 * stretch);
  const GpuState state = log.finish(8).value();
  EXPECT_EQ(state.throttled_samples, (std::vector<std::int64_t>{3, 4}));
  EXPECT_EQ(state.throttle_reasons, std::set<std::string>{"power-cap"});
  EXPECT_EQ(state.temperature_c, 52);
}

}  // namespace
}  // namespace bench::sensors
