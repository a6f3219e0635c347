#include "render/table/profile.hpp"

#include <gtest/gtest.h>

namespace bench::render {
namespace {

TEST(ShortKernelName, KeepsTheFunctionAndItsTemplateArguments) {
  EXPECT_EQ(short_kernel_name("multiply(float const*, float*, int)"), "multiply");
  EXPECT_EQ(
      short_kernel_name("void a::(anonymous namespace)::f<b::Job<4>, (b::Kind)1>(void (*)(int))"),
      "f<Job<4>,(Kind)1>");
  EXPECT_EQ(short_kernel_name("g<T<int>::type>(int)"), "g<T<int>::type>");
  EXPECT_EQ(short_kernel_name("softmax_row"), "softmax_row");
  EXPECT_EQ(short_kernel_name("unbalanced)"), "unbalanced)");
  EXPECT_EQ(short_kernel_name("::"), "::");
  EXPECT_EQ(short_kernel_name(""), "");
}

}  // namespace
}  // namespace bench::render
