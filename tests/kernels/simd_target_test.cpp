#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/auxv.h>

#include "kernels/common/cpu_versions.hpp"
#include "text/environment.hpp"

namespace bench::kernels::cpu {
namespace {

// This is how Highway 1.0.3 sees an Arm core without AES. The kernels are never built for SSSE3.
TEST(SimdTargets, AreTheStaticOneIfHighwaySupportsNoneThatWasBuilt) {
  hwy::SetSupportedTargetsForTest(HWY_SSSE3);
  EXPECT_EQ(simd_targets(), std::vector<std::int64_t>{HWY_STATIC_TARGET});
  EXPECT_EQ(simd_target(), hwy::TargetName(HWY_STATIC_TARGET));
  hwy::SetSupportedTargetsForTest(0);
}

#ifdef __aarch64__
TEST(SimdTargets, AreNeonOnEveryArmCore) {
  // Under scripts/arm-test, the core must look as the script means it to.
  if (const std::string_view hide = environment_variable("BENCH_HIDE_AES"); !hide.empty()) {
    ASSERT_EQ((getauxval(AT_HWCAP) & HWCAP_AES) == 0, hide == "1");
  }
  EXPECT_EQ(simd_target().substr(0, 4), "NEON");
}
#else
TEST(SimdTargets, AreHighwaysOwnListWhereItHasOne) {
  EXPECT_EQ(simd_targets(), hwy::SupportedAndGeneratedTargets());
}
#endif

}  // namespace
}  // namespace bench::kernels::cpu
