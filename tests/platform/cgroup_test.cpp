#include "platform/cpu/cgroup.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "files/temporary_folder.hpp"

namespace bench::platform {
namespace {

// "own" is the process's /sys, and "host" is what --sysfs-root names.
class CgroupLimits : public ::testing::Test {
 protected:
  [[nodiscard]] Cgroups member_of(const std::string& membership) const {
    root.write("membership", membership);
    return {root.path() + "/host", root.path() + "/own", root.path() + "/membership"};
  }

  TemporaryFolder root;
};

TEST_F(CgroupLimits, TheTightestQuotaOfAnyAncestorCounts) {
  EXPECT_FALSE(member_of("0::/a/b\n").cpu_quota());
  root.write("host/fs/cgroup/a/b/cpu.max", "max 100000\n");
  root.write("host/fs/cgroup/a/cpu.max", "250000 100000\n");
  root.write("host/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(member_of("0::/a/b\n").cpu_quota(), 2.5);
}

TEST_F(CgroupLimits, Version1CountsToo) {
  root.write("own/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("own/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("own/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
  root.write("own/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(member_of("3:cpu,cpuacct:/job\n").cpu_quota(), 0.5);
  EXPECT_FALSE(member_of("3:cpuset:/job\n").cpu_quota());

  root.write("own/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_FALSE(member_of("4:memory:/job\n").memory_limit_bytes());
  root.write("own/fs/cgroup/memory/job/memory.limit_in_bytes", "8000\n");
  root.write("own/fs/cgroup/memory/job/memory.stat", "total_cache 6000\ntotal_rss 1000\n");
  EXPECT_EQ(member_of("4:memory:/job\n").free_memory_bytes(), 7000);
}

TEST_F(CgroupLimits, AContainerKeepsItsOwnBesideTheHostsSysfs) {
  root.write("host/fs/cgroup/docker/1234/cpu.max", "150000 100000\n");
  root.write("own/fs/cgroup/cpu.max", "150000 100000\n");
  root.write("own/fs/cgroup/memory.max", "5000\n");
  root.write("own/fs/cgroup/memory.stat", "anon 1000\nfile 3900\n");
  const Cgroups cgroups = member_of("0::/\n");
  EXPECT_EQ(cgroups.cpu_quota(), 1.5);
  EXPECT_EQ(cgroups.memory_limit_bytes(), 5000);
  EXPECT_EQ(cgroups.free_memory_bytes(), 4000);
}

TEST_F(CgroupLimits, ThrottlingThatBothRootsShowIsCountedOnce) {
  root.write("own/fs/cgroup/cpu.stat", "nr_throttled 7\nthrottled_usec 2000000\n");
  root.write("own/fs/cgroup/cpu/cpu.stat", "nr_throttled 7\nthrottled_time 500000000\n");
  std::filesystem::create_symlink("own", root.path() + "/host");
  EXPECT_DOUBLE_EQ(member_of("0::/\n").throttled_s(), 2.5);
}

}  // namespace
}  // namespace bench::platform
