#include "bench/parameters.hpp"

#include <gtest/gtest.h>

#include "bench/errors.hpp"
#include "runner/axis.hpp"

namespace bench {
namespace {

std::vector<Value> defaults_of(const Parameter& parameter) {
  return runner::parse_axis(parameter, parameter.default_value);
}

TEST(Parameter, ADefaultReadsBackAsItWasGiven) {
  EXPECT_EQ(defaults_of(Parameter::extent("n", "").defaults_to(1'000'000)),
            std::vector<Value>{1'000'000});
  EXPECT_EQ(defaults_of(Parameter::integer("n", "").defaults_to(-3)), std::vector<Value>{-3});
  EXPECT_EQ(defaults_of(Parameter::real("x", "").defaults_to(1e-7)), std::vector<Value>{1e-7});
  EXPECT_EQ(defaults_of(Parameter::extent("n", "").defaults_to("2:8:x2")),
            (std::vector<Value>{2, 4, 8}));
  EXPECT_EQ(defaults_of(Parameter::choice("c", "", {"a", "b"})), std::vector<Value>{"a"});
  EXPECT_EQ(defaults_of(Parameter::flag("f", "")), std::vector<Value>{false});
}

TEST(Parameter, ValuesOutsideItsRangeAreRefused) {
  EXPECT_THROW(runner::parse_axis(Parameter::extent("n", ""), "0"), InputError);
  EXPECT_THROW(runner::parse_axis(Parameter::extent("n", ""), "2147483648"), InputError);
  EXPECT_THROW(runner::parse_axis(Parameter::real("x", "").between(0, 1), "1.5"), InputError);
}

}  // namespace
}  // namespace bench
