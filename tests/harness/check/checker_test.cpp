#include "harness/check/checker.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace bench::harness {
namespace {

template <class T>
Verdict judge(DType dtype, const std::vector<T>& found, const std::vector<double>& expected) {
  Array output(dtype, {std::ssize(found)});
  std::copy(found.begin(), found.end(), output.data<T>());
  const Arrays inputs;
  Checker checker(inputs, {{"y", &output}}, {"test", 1e-5});
  checker.expect("y", 0, expected);
  return checker.judge();
}

Verdict judge_floats(const std::vector<float>& found, const std::vector<double>& expected) {
  return judge(DType::float32, found, expected);
}

TEST(Checker, ErrorIsRelativeToTheWholeArray) {
  const Verdict verdict = judge_floats({3, 4.5}, {3, 4});
  EXPECT_FALSE(verdict.check.passed);
  EXPECT_DOUBLE_EQ(*verdict.check.error, 0.1);
  EXPECT_EQ(verdict.reason, "y has error 1.0e-01, above 1.0e-05; y[1] is 4.5 and should be 4");
  EXPECT_TRUE(judge_floats({1000, 0.001F}, {1000, 0}).check.passed);
}

TEST(Checker, TinyDifferencesCountAsZero) {
  EXPECT_EQ(judge_floats({0}, {1e-40}).check.error, 0);
  EXPECT_TRUE(judge_floats({0}, {0}).check.passed);
  EXPECT_FALSE(judge_floats({1e-20F}, {0}).check.passed);
}

TEST(Checker, NanNeverPasses) {
  EXPECT_FALSE(judge_floats({NAN}, {1}).check.passed);
  EXPECT_FALSE(judge_floats({1}, {NAN}).check.passed);
  EXPECT_FALSE(judge_floats({1}, {INFINITY}).check.passed);
}

TEST(Checker, WhatIsNotSampledMustStillBeFinite) {
  EXPECT_EQ(judge_floats({1, 2, 3, 4}, {1}).check.coverage, 0.25);
  EXPECT_EQ(judge_floats({1, 2, NAN}, {1}).reason,
            "y[2] is not finite: it overflowed, or was never written");
}

TEST(Checker, AnOutputWithoutAReferenceFails) { EXPECT_FALSE(judge_floats({1}, {}).check.passed); }

TEST(Checker, IntegersMustBeExact) {
  EXPECT_TRUE(judge<std::int64_t>(DType::int64, {100'000'000}, {1e8}).check.passed);
  EXPECT_FALSE(judge<std::int64_t>(DType::int64, {100'000'001}, {1e8}).check.passed);
}

TEST(Checker, BothPartsOfAComplexNumberCount) {
  EXPECT_TRUE(judge<std::complex<float>>(DType::complex64, {{1, 2}}, {1, 2}).check.passed);
  EXPECT_FALSE(judge<std::complex<float>>(DType::complex64, {{1, -2}}, {1, 2}).check.passed);
}

}  // namespace
}  // namespace bench::harness
