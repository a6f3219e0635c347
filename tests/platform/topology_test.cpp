#include "platform/cpu/topology.hpp"

#include <gtest/gtest.h>

#include "files/temporary_folder.hpp"
#include "platform/cpu/cgroup.hpp"
#include "platform/cpu/host.hpp"
#include "platform/inventory.hpp"

namespace bench::platform {
namespace {

class Sysfs : public ::testing::Test {
 protected:
  void give_cpus(const std::string& file, const std::vector<int>& values) const {
    for (std::size_t cpu = 0; cpu < values.size(); ++cpu) {
      root.write("devices/system/cpu/cpu" + std::to_string(cpu) + "/" + file,
                 std::to_string(values[cpu]) + "\n");
    }
  }

  [[nodiscard]] CpuSet cpus_of(const std::string& name,
                               const CpuSet& allowed = {0, 1, 2, 3}) const {
    return Inventory(root.path(), allowed).select({name}).at(0).cpus;
  }

  TemporaryFolder root;
};

TEST(CpuSets, ReadAndPrintAlike) {
  EXPECT_EQ(parse_cpu_set("8+0-2+1", '+'), (CpuSet{0, 1, 2, 8}));
  EXPECT_EQ(format_cpu_set({0, 1, 2, 8, 10, 11}), "0-2+8+10-11");
  for (const char* bad : {"", "3-1", "1-", "-1", "a", "1-2-3", "0+", "1x", "0-99999999999"}) {
    EXPECT_TRUE(parse_cpu_set(bad, '+').empty()) << bad;
  }
}

TEST_F(Sysfs, IntelsListsComeFirstAndMeetTheAffinityMask) {
  root.write("devices/cpu_core/cpus", "0-1\n");
  root.write("devices/cpu_atom/cpus", "2-7\n");
  give_cpus("cpu_capacity", {100, 1024, 1024, 1024});
  EXPECT_EQ(cpus_of("cpu:big"), (CpuSet{0, 1}));
  EXPECT_EQ(cpus_of("cpu:little", {1, 3}), (CpuSet{3}));
}

TEST_F(Sysfs, CapacityTellsThreeKindsApart) {
  give_cpus("cpu_capacity", {400, 400, 800, 1024});
  EXPECT_EQ(cpus_of("cpu:big"), (CpuSet{3}));
  EXPECT_EQ(cpus_of("cpu:little"), (CpuSet{0, 1}));
}

TEST_F(Sysfs, FrequenciesSplitOnlyAtWideGaps) {
  give_cpus("cpufreq/cpuinfo_max_freq", {4600000, 4800000, 4700000, 4700000});
  EXPECT_EQ(cpus_of("cpu:big"), (CpuSet{0, 1, 2, 3}));
  EXPECT_THROW(static_cast<void>(cpus_of("cpu:little")), UnavailableError);
  give_cpus("cpufreq/cpuinfo_max_freq", {1800000, 2400000, 1800000, 2300000});
  EXPECT_EQ(cpus_of("cpu:little"), (CpuSet{0, 2}));
}

TEST_F(Sysfs, ThreadsAreTheSmallerOfMaskAndQuota) {
  if (Cgroups().cpu_quota().value_or(2) < 2) GTEST_SKIP() << "This process's own quota is tighter";
  root.write("fs/cgroup/cpu.max", "250000 100000\n");
  EXPECT_EQ(Inventory(root.path(), {0, 1, 2, 3}).cpu().usable_threads, 2);
  EXPECT_EQ(Inventory(root.path(), {3}).cpu().usable_threads, 1);
}

TEST_F(Sysfs, ACgroupLimitsFreeMemoryButCachedFilesDoNot) {
  root.write("fs/cgroup/memory.max", "5000000\n");
  root.write("fs/cgroup/memory.stat", "anon 1000000\nfile 3900000\n");
  EXPECT_EQ(free_host_bytes(root.path()), 4000000);
}

}  // namespace
}  // namespace bench::platform
