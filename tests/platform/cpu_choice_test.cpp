#include "platform/cpu/cpu_choice.hpp"

#include <gtest/gtest.h>

#include <optional>

#include "files/temporary_folder.hpp"

namespace bench::platform {
namespace {

class CpuChoice : public ::testing::Test {
 protected:
  // Gives a file of each CPU, from 0 on, its text.
  void describe(const std::string& file, const std::vector<std::string>& texts) const {
    for (int cpu = 0; cpu < std::ssize(texts); ++cpu)
      root.write(cpu_folder(".", cpu) + "/" + file, texts[cpu] + "\n");
  }

  void pair_neighbours() const {
    describe("topology/thread_siblings_list", {"0-1", "0-1", "2-3", "2-3", "4-5", "4-5"});
  }

  [[nodiscard]] std::vector<int> order(const CpuSet& cpus, const CpuSet& busy = {}) const {
    return cpus_by_preference(root.path(), cpus, busy);
  }

  TemporaryFolder root;
};

TEST_F(CpuChoice, CoresComeBeforeTheirSiblingsHoweverTheyAreNumbered) {
  EXPECT_EQ(order({0, 1, 2, 3}), (std::vector{0, 1, 2, 3})) << "with no topology";
  pair_neighbours();
  EXPECT_EQ(order({0, 1, 2, 3, 4, 5}), (std::vector{0, 2, 4, 1, 3, 5}));
  describe("topology/thread_siblings_list", {"0,3", "1,4", "2,5", "0,3", "1,4", "2,5"});
  EXPECT_EQ(order({0, 1, 2, 3, 4, 5}), (std::vector{0, 1, 2, 3, 4, 5}));
}

TEST_F(CpuChoice, ASiblingStandsForItsCoreIfTheMaskLeavesOutTheFirst) {
  pair_neighbours();
  EXPECT_EQ(order({0, 1, 3, 5}), (std::vector{0, 3, 5, 1}));
}

TEST_F(CpuChoice, FastCoresComeFirstAndSlowOnesBeforeSiblings) {
  describe("topology/thread_siblings_list", {"0", "1", "2-3", "2-3", "4-5", "4-5"});
  describe("cpu_capacity", {"400", "400", "1024", "1024", "1024", "1024"});
  EXPECT_EQ(order({0, 1, 2, 3, 4, 5}), (std::vector{2, 4, 0, 1, 3, 5}));
}

TEST_F(CpuChoice, OneSocketIsFilledBeforeTheNext) {
  describe("topology/physical_package_id", {"0", "1", "0", "1"});
  EXPECT_EQ(order({0, 1, 2, 3}), (std::vector{0, 2, 1, 3}));
}

TEST_F(CpuChoice, ABusyCpuComesLastAndItsSiblingJustBefore) {
  pair_neighbours();
  EXPECT_EQ(order({0, 1, 2, 3, 4, 5}, {1}), (std::vector{2, 4, 3, 5, 0, 1}));
}

TEST_F(CpuChoice, ClaimsKeepApartUntilTheyMustShare) {
  pair_neighbours();
  const std::vector preferred{0, 2, 4, 1};
  std::optional<CpuClaim> first(std::in_place, root.path(), preferred, 1);
  const CpuClaim second(root.path(), preferred, 2);
  EXPECT_EQ(first->cpus(), std::vector{0});
  EXPECT_EQ(second.cpus(), (std::vector{2, 4}));
  EXPECT_EQ(CpuClaim(root.path(), preferred, 3).cpus(), (std::vector{1, 0, 2}));
  EXPECT_EQ(CpuClaim(root.path(), preferred, 9).cpus(), preferred);
  first.reset();
  EXPECT_EQ(CpuClaim(root.path(), preferred, 1).cpus(), std::vector{0});
}

}  // namespace
}  // namespace bench::platform
