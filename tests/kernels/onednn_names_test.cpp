#include "kernels/common/cpu_onednn_names.hpp"

#include <gtest/gtest.h>

namespace bench::kernels::cpu::onednn {
namespace {

TEST(OneDnnNames, ReferenceCodeIsKnownWhereverItsNameSaysSo) {
  for (const bool generates_gemm : {false, true}) {
    for (const char* name : {"ref", "ref:any", "gemm:ref", "lrn_ref:any", "bnorm_ref:any"})
      EXPECT_TRUE(is_reference(name, generates_gemm)) << name;
    for (const char* name : {"jit:avx2", "jit_dw:sve_512", "brg:avx512_core", "gemm:acl",
                             "simple_nhwc:any", "nspc_bnorm:any", "prefetch:any", ""})
      EXPECT_FALSE(is_reference(name, generates_gemm)) << name;
  }
}

TEST(OneDnnNames, TheMatrixProductIsReferenceCodeUnlessItsGemmIsGenerated) {
  for (const char* name : {"gemm:jit", "gemm:jit:f32"}) {
    EXPECT_TRUE(is_reference(name, false)) << name;
    EXPECT_FALSE(is_reference(name, true)) << name;
  }
}

}  // namespace
}  // namespace bench::kernels::cpu::onednn
