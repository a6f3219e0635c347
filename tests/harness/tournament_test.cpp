#include "harness/tournament.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "platform/cpu/device.hpp"

namespace bench::harness {
namespace {

class ScriptedDevice final : public platform::CpuDevice {
 public:
  ScriptedDevice() : CpuDevice(0, kDefaultSysfsRoot) {}
  void mark(std::size_t slot) override { marks_s_[slot] = clock_s; }
  double elapsed_s(std::size_t from, std::size_t to) override {
    return marks_s_[to] - marks_s_[from];
  }

  void synchronize() override { clock_s += std::exchange(wait_s, 0); }

  double clock_s = 0;
  double wait_s = 0;

 private:
  std::map<std::size_t, double> marks_s_;
};

TEST(Tournament, ASlowFirstRunDoesNotLoseAndTheHopelessDropOut) {
  ScriptedDevice device;
  int slow_starter_runs = 0;
  int hopeless_runs = 0;
  const std::size_t winner =
      find_fastest(device, Clock::device,
                   {[&] { device.clock_s += 1.1e-3; },
                    [&] { device.clock_s += ++slow_starter_runs == 1 ? 0.1 : 1e-3; },
                    [&] { device.clock_s += ++hopeless_runs * 1e-2; }});
  EXPECT_EQ(winner, 1);
  EXPECT_LE(hopeless_runs, 5);
}

TEST(Tournament, AnEmptyCandidateIsLeftOut) {
  ScriptedDevice device;
  const auto taking = [&](double seconds) {
    return [&device, seconds] { device.clock_s += seconds; };
  };
  EXPECT_EQ(find_fastest(device, Clock::device, {{}, taking(2e-3), {}, taking(1e-3)}), 3);
}

TEST(Tournament, TheHostsClockCountsWhatACallerWaits) {
  ScriptedDevice device;
  const std::vector<std::function<void()>> candidates{[&] { device.clock_s += 2e-3; },
                                                      [&] {
                                                        device.clock_s += 1e-3;
                                                        device.wait_s = 5e-3;
                                                      }};
  EXPECT_EQ(find_fastest(device, Clock::device, candidates), 1);
  EXPECT_EQ(find_fastest(device, Clock::host, candidates), 0);
}

}  // namespace
}  // namespace bench::harness
