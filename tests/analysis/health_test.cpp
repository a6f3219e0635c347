// Each finding about a GPU, from a scripted driver through the sensor and the log to the verdict.
#include "analysis/health.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <functional>

#include "files/temporary_folder.hpp"
#include "sensors/vitals_sensor.hpp"
#include "support/fake_driver.hpp"

namespace bench::analysis {
namespace {

struct Card {
  double runs_per_s = 2000;
  unsigned clock_mhz = 1980;
  unsigned long long throttle_bits = 0;
  std::array<unsigned long long, 2> ecc_errors{};  // Corrected and uncorrected.
  unsigned remap_pending = 0;
  unsigned remap_failed = 0;
  unsigned generation = 5;
  unsigned lanes = 16;
};

// The driver's functions can capture nothing.
Card card;

template <class T>
int give(T value, T* to) {
  *to = value;
  return platform::Nvml::kSuccess;
}

constexpr GpuFacts kH100{1.98e9, 2.619e9, 5120, 132, 90};

class GpuHealth : public ::testing::Test {
 protected:
  using Names = std::vector<std::string>;

  GpuHealth() {
    card = {};
    seen.device.kind = DeviceKind::cuda;
    seen.device.memory_bytes = 80'000'000'000;
    seen.device.pci_bus_id = testing::FakeDriver::kBus;
    seen.device.rating = rate_gpu(kH100);
    seen.device.ceilings = Ceilings{{}, {{Ceiling::read, 3.21e12}, {Ceiling::fp32, 66.2e12}}};
    seen.tested_bytes = 75'000'000'000;
    seen.runs_per_lap = 560;
    driver.add(
        "nvmlDeviceGetClockInfo",
        +[](void*, int, unsigned* to) { return give(card.clock_mhz, to); });
    driver.add(
        "nvmlDeviceGetCurrentClocksEventReasons",
        +[](void*, unsigned long long* to) { return give(card.throttle_bits, to); });
    driver.add(
        "nvmlDeviceGetTotalEccErrors", +[](void*, int kind, int, unsigned long long* to) {
          return give(card.ecc_errors.at(kind), to);
        });
    driver.add(
        "nvmlDeviceGetRemappedRows",
        +[](void*, unsigned*, unsigned*, unsigned* pending, unsigned* failed) {
          *pending = card.remap_pending;
          *failed = card.remap_failed;
          return 0;
        });
    driver.add(
        "nvmlDeviceGetCurrPcieLinkGeneration",
        +[](void*, unsigned* to) { return give(card.generation, to); });
    driver.add(
        "nvmlDeviceGetCurrPcieLinkWidth",
        +[](void*, unsigned* to) { return give(card.lanes, to); });
    driver.gives<unsigned, 5>("nvmlDeviceGetMaxPcieLinkGeneration");
    driver.gives<unsigned, 16>("nvmlDeviceGetMaxPcieLinkWidth");
  }

  // Loads the card for a minute, and returns the names of the findings. `script` is told each
  // moment, from one before the load.
  Names findings(const std::function<void(double)>& script = [](double) {}) {
    constexpr double kStepS = 0.25;
    const sensors::VitalsSensor sensor =
        sensors::vitals_sensor(seen.device, sysfs.path(), driver.nvml());
    seen.log = {};
    card = {};
    double runs = 0;
    for (int step = -1; step <= 240; ++step) {
      script(step * kStepS);
      if (step >= 0)
        seen.log.note(CounterTrace::Reading{step * kStepS, runs += card.runs_per_s * kStepS});
      seen.log.note(sensor());
    }
    return named(Condition::unwell);
  }

  [[nodiscard]] Names named(Condition condition) const {
    Names names;
    for (const HealthCheck& check : check_health(seen)) {
      if (check.condition == condition) names.push_back(check.name);
    }
    return names;
  }

  [[nodiscard]] std::string message(const std::string& name) const {
    const std::vector<HealthCheck> checks = check_health(seen);
    return std::ranges::find(checks, name, &HealthCheck::name)->message;
  }

  HealthEvidence seen;
  testing::FakeDriver driver;
  TemporaryFolder sysfs;
};

TEST(GpuRatings, FollowFromClocksAndWidths) {
  EXPECT_NEAR(rate_gpu(kH100)->bytes_per_s, 3.35e12, 0.005e12);
  EXPECT_NEAR(rate_gpu(kH100)->fp32_flops_per_s, 66.9e12, 0.05e12);
  const GpuFacts a100{1.41e9, 1.215e9, 5120, 108, 80};
  EXPECT_NEAR(rate_gpu(a100)->bytes_per_s, 1.555e12, 0.001e12);
  EXPECT_NEAR(rate_gpu(a100)->fp32_flops_per_s, 19.5e12, 0.05e12);
  EXPECT_FALSE(rate_gpu({1.41e9, 0, 5120, 108, 80}));
}

TEST_F(GpuHealth, ASoundCardPassesEveryCheck) {
  EXPECT_EQ(findings(), Names());
  EXPECT_EQ(named(Condition::not_checked), Names());
  EXPECT_EQ(message("answers"), "120000 runs gave the right answer, bit for bit");
  EXPECT_EQ(message("memory"), "75.0 GB of 80.0 GB written and read back 214 times");
  EXPECT_TRUE(message("bandwidth").starts_with("3.21 TB/s, 96% of the 3.35 TB/s"));
  EXPECT_TRUE(message("arithmetic").starts_with("66.2 TFLOP/s, 99% of the 66.9 TFLOP/s"));
}

TEST_F(GpuHealth, WhatCannotBeReadIsNeverWell) {
  driver = {};
  seen.device.rating.reset();
  EXPECT_EQ(findings(), Names());
  EXPECT_EQ(named(Condition::well), (Names{"answers", "memory", "throughput"}));
  seen.log = {};
  EXPECT_EQ(named(Condition::well), Names());
}

TEST_F(GpuHealth, RatesAreHeldToTheCardsOwn) {
  seen.device.ceilings->known = {{Ceiling::read, 2.2e12}, {Ceiling::fp32, 45e12}};
  EXPECT_EQ(findings(), (Names{"bandwidth", "arithmetic"}));
  seen.fma_state = {.sm_clock_hz = 1.4e9, .throttle_reasons = {{kThermalReason}}};
  EXPECT_EQ(findings(), (Names{"bandwidth", "arithmetic"}));
  seen.fma_state->throttle_reasons = {{kPowerCapReason}};
  EXPECT_EQ(findings(), Names{"bandwidth"});
  seen.is_shared = true;
  EXPECT_EQ(findings(), Names());
  EXPECT_EQ(named(Condition::not_checked), Names{"bandwidth"});
}

TEST_F(GpuHealth, ThroughputMayNotSagAtTheEndOrOnTheWay) {
  const auto slow = [](double from_s, double to_s, double rate) {
    return [=](double now_s) { card.runs_per_s = now_s > from_s && now_s <= to_s ? rate : 2000; };
  };
  EXPECT_EQ(findings(slow(24, 60, 1600)), Names{"throughput"});
  EXPECT_TRUE(message("throughput")
                  .starts_with("it fell by 20%, from 2000 runs a second to 1600 after 24.0 s"));
  EXPECT_EQ(findings(slow(20, 40, 1600)), Names{"throughput"});
  EXPECT_EQ(findings(slow(24, 60, 1900)), Names());
  EXPECT_EQ(findings(slow(30, 30.5, 0)), Names()) << "a hiccup";
  EXPECT_EQ(findings(slow(0, 12, 1000)), Names()) << "a slow start";
}

TEST_F(GpuHealth, OnlyACpuIsExcusedASlowdownThatComesAndGoes) {
  const auto fitful = [](double now_s) {
    card.runs_per_s = now_s > 24 && std::fmod(now_s, 4) < 2.9 ? 1000 : 2000;
  };
  EXPECT_EQ(findings(fitful), Names{"throughput"});
  seen.device.kind = DeviceKind::cpu;
  seen.device.cpus = {0};
  EXPECT_EQ(named(Condition::unwell), Names());
  EXPECT_EQ(findings([](double now_s) { card.runs_per_s = now_s > 24 ? 1400 : 2000; }),
            Names{"throughput"});
}

TEST_F(GpuHealth, APowerCapExcusesOnlyWhatItTakesFromTheClock) {
  const auto capped = [](double rate) {
    return [=](double now_s) {
      if (now_s > 12) card = {.runs_per_s = rate, .clock_mhz = 1584, .throttle_bits = 0x4};
    };
  };
  EXPECT_EQ(findings(capped(1600)), Names());
  EXPECT_EQ(findings(capped(1300)), Names{"throughput"});
}

TEST_F(GpuHealth, EveryOtherThrottleIsAFinding) {
  EXPECT_EQ(findings([](double now_s) { card.throttle_bits = now_s == 0 ? 0x8 : 0; }), Names());
  EXPECT_EQ(findings([](double now_s) { card.throttle_bits = now_s > 59 ? 0x8 : 0; }),
            Names{"throttling"});
  for (const unsigned bit : {0x20, 0x40, 0x80}) {
    EXPECT_EQ(findings([=](double now_s) { card.throttle_bits = now_s == 50 ? bit | 0x4 : 0x1; }),
              Names{"throttling"});
  }
  EXPECT_EQ(message("throttling"),
            "power-brake in 1 of 242 readings, power-cap in 1 of 242 readings");
}

TEST_F(GpuHealth, OnlyNewEccErrorsCount) {
  EXPECT_EQ(findings([](double) { card.ecc_errors = {7, 0}; }), Names());
  EXPECT_EQ(findings([](double now_s) {
              card.ecc_errors = {now_s < 30 ? 7U : 9U, 0};
            }),
            Names{"ecc"});
  EXPECT_EQ(
      message("ecc"),
      "new errors: 2 corrected and 0 uncorrected; there were 7 corrected and 0 uncorrected before");
  EXPECT_EQ(findings([](double now_s) {
              card.ecc_errors = {0, now_s < 0 ? 0U : 1U};
            }),
            Names{"ecc"});
}

TEST_F(GpuHealth, RowsAndPagesThatAwaitReplacingAreFound) {
  EXPECT_EQ(findings([](double) { card.remap_pending = 1; }), Names{"row-remaps"});
  EXPECT_NE(message("row-remaps").find("reset"), std::string::npos);
  EXPECT_EQ(findings([](double) { card.remap_failed = 1; }), Names{"row-remaps"});
  EXPECT_NE(message("row-remaps").find("service"), std::string::npos);
  driver.add<void>("nvmlDeviceGetRemappedRows", nullptr);
  driver.gives<unsigned, 1>("nvmlDeviceGetRetiredPagesPendingStatus");
  EXPECT_EQ(findings(), Names{"row-remaps"});
}

TEST_F(GpuHealth, TheLinkUnderLoadIsHeldToTheCardAndItsSlot) {
  EXPECT_EQ(findings([](double now_s) { card.generation = now_s < 0 ? 1 : 5; }), Names());
  EXPECT_EQ(findings([](double) { card.generation = 3; }), Names{"pcie"});
  EXPECT_EQ(findings([](double) { card.lanes = 8; }), Names{"pcie"});
  EXPECT_TRUE(
      message("pcie").starts_with("PCIe 5.0 x8, though the card and its slot allow PCIe 5.0 x16"));

  const std::filesystem::path root = sysfs.path();
  std::filesystem::create_directories(root / "bus/pci/devices");
  std::filesystem::create_directories(root / "devices/port/card");
  std::filesystem::create_symlink(root / "devices/port/card",
                                  root / "bus/pci/devices/0000:3b:00.0");
  sysfs.write("devices/port/max_link_width", "8\n");
  EXPECT_EQ(findings([](double) { card.lanes = 8; }), Names());
  EXPECT_EQ(findings([](double) { card.lanes = 4; }), Names{"pcie"});
}

TEST(LoadLogs, KeepAWeekInAFewIntervalsAndLoseNothing) {
  constexpr int kWeekS = 7 * 24 * 3600;
  LoadLog log;
  for (int second = 0; second <= kWeekS; ++second) {
    log.note(CounterTrace::Reading{1e6 + second, 10.0 * second});
    log.note(Vitals{{.temperature_c = second == 1000 ? 91 : 60}});
  }
  const std::vector<LoadInterval> intervals = log.intervals();
  EXPECT_LE(intervals.size(), LoadLog::kMostIntervals);
  EXPECT_GE(intervals.size(), LoadLog::kMostIntervals / 2);
  for (std::size_t i = 1; i < intervals.size(); ++i)
    EXPECT_EQ(intervals[i].start_s, intervals[i - 1].start_s + intervals[i - 1].length_s);
  const LoadInterval whole = LoadLog::joined(intervals);
  EXPECT_EQ(whole.length_s, kWeekS);
  EXPECT_EQ(whole.runs, 10.0 * kWeekS);
  EXPECT_EQ(whole.temperature_c, 91);
}

}  // namespace
}  // namespace bench::analysis
