#include "runner/axis.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "bench/errors.hpp"
#include "support/numbers.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

using testing::between;

Parameter integer() { return {.name = "the_size", .min = 1, .max = 1e9}; }
Parameter real() { return {.name = "x", .kind = Parameter::Kind::real, .min = -1000, .max = 1000}; }

// The values, or the error.
std::string expand(const Parameter& parameter, const std::string& text) {
  try {
    std::vector<std::string> words;
    for (const Value& value : parse_axis(parameter, text)) words.push_back(to_string(value));
    return join(words, " ");
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Axis, TakesListsRangesAndMixes) {
  EXPECT_EQ(expand(integer(), "256:1024:256"), "256 512 768 1024");
  EXPECT_EQ(expand(integer(), "1, 64:200:64 ,64"), "1 64 128 192");
  EXPECT_EQ(expand(integer(), "16:4096:x4"), "16 64 256 1024 4096");
  EXPECT_EQ(expand(integer(), "1:1e3:x10"), "1 10 100 1000");
  EXPECT_EQ(expand(integer(), "1:6:x1.5"), "1 2 3 5");
  EXPECT_EQ(expand(integer(), "3:5"), "3 4 5");
  EXPECT_EQ(expand(real(), "-0.3:0.1:0.1"), "-0.3 -0.2 -0.1 0 0.1");
  EXPECT_EQ(expand(real(), "0.001:1:x10"), "0.001 0.01 0.1 1");
  EXPECT_EQ(parse_axis(real(), "0.005:0.095:0.005").size(), 19);
}

TEST(Axis, DecimalRangesEqualTheSameDecimalsTypedOut) {
  std::mt19937 random(1);
  const auto decimal = [](std::int64_t units) { return fmt::format("{}e-4", units); };
  for (int trial = 0; trial < 1000; ++trial) {
    const std::int64_t step = between(random, 1, trial % 2 == 0 ? 9 : 9999);
    const std::int64_t first = trial % 3 == 0 ? -step * 20 : between(random, -9'000'000, 9'000'000);
    const std::int64_t last = first + step * between(random, 0, 40);
    std::vector<std::string> typed;
    for (std::int64_t units = first; units <= last; units += step) typed.push_back(decimal(units));
    const std::string range = join({decimal(first), decimal(last), decimal(step)}, ":");
    ASSERT_EQ(expand(real(), range), expand(real(), join(typed, ","))) << range;
  }
}

TEST(Axis, ErrorsNameTheFlagAndTheCause) {
  for (const auto& [text, cause] : {std::pair{"0", "0 is out of range; it must be from 1 to"},
                                    {"-4", "-4 is out of range"},
                                    {"1e99999", "1e99999 is out of range"},
                                    {"2.5", "2.5 is not a whole number"},
                                    {"64k", "'64k' is not a number"},
                                    {"nan", "'nan' is not a number"},
                                    {"1,,2", "a number is missing"},
                                    {"9:1:1", "the range 9:1:1 runs backwards"},
                                    {"1:9:0", "the step of 1:9:0 must be above 0"},
                                    {"1:9:x1", "1:9:x1 must start above 0, with a factor above 1"},
                                    {"1:2:3:4", "'1:2:3:4' is not FIRST:LAST:STEP"},
                                    {"1:1e9:1", "1:1e9:1 has more than 100000 values"}}) {
    const std::string message = expand(integer(), text);
    EXPECT_TRUE(message.starts_with(std::string("--the-size: ") + cause)) << message;
  }
}

TEST(Axis, AnyTextGivesValuesInRangeOrAnInputError) {
  constexpr std::string_view kAlphabet = "00112359::,.-+xe ";
  std::mt19937 random(2);
  int accepted = 0;
  for (int trial = 0; trial < 10000; ++trial) {
    std::string text(between(random, 0, 8), ' ');
    for (char& letter : text) letter = kAlphabet[random() % kAlphabet.size()];
    try {
      for (const Value& value : parse_axis(integer(), text)) {
        const auto number = std::get<std::int64_t>(value);
        ASSERT_TRUE(number >= 1 && number <= 1'000'000'000) << text;
      }
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_TRUE(std::string_view(error.what()).starts_with("--the-size: ")) << text;
    }
  }
  EXPECT_GT(accepted, 500);
}

TEST(Units, DurationsAndPercentages) {
  EXPECT_DOUBLE_EQ(parse_duration("250us"), 250e-6);
  EXPECT_DOUBLE_EQ(parse_duration("1.5 ms"), 1.5e-3);
  EXPECT_EQ(parse_duration("2s"), parse_duration("2"));
  EXPECT_EQ(parse_percentage("2%"), 0.02);
  EXPECT_EQ(parse_integer("9223372036854775807", 0, INT64_MAX), INT64_MAX);
  for (const char* bad : {"", "0", "-1s", "ms", "3m", "1,5s", "inf"}) {
    EXPECT_THROW(parse_duration(bad), InputError) << bad;
  }
  for (const char* bad : {"", "%", "0%", "100%", "5", "0.5"}) {
    EXPECT_THROW(parse_percentage(bad), InputError) << bad;
  }
}

}  // namespace
}  // namespace bench::runner
