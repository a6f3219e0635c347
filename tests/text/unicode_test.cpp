#include "text/unicode.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

namespace bench {
namespace {

TEST(Unicode, WidthIsInTerminalColumns) {
  EXPECT_EQ(display_width("5 µs"), 4);
  EXPECT_EQ(display_width("漢字"), 4);
  EXPECT_EQ(display_width("e\u0301"), 1);
  EXPECT_EQ(display_width("🙂"), 2);
}

TEST(Unicode, ShorteningKeepsWholeCharactersWithinTheWidth) {
  EXPECT_EQ(shorten("abcd", 4), "abcd");
  EXPECT_EQ(shorten("abcde", 4), "abc…");
  EXPECT_EQ(shorten("漢字漢", 4), "漢…");
  EXPECT_EQ(shorten("e\u0301xyz", 2), "e\u0301…");
}

TEST(Unicode, ControlsAndInvalidBytesAreReplaced) {
  EXPECT_EQ(printable("a\033[2J\u009B\u2028\u202E\u202C\uFFFEb"), "a?[2J?????b");
  EXPECT_EQ(printable("a\x9B-\xE6\xBC"), "a\uFFFD-\uFFFD");
  EXPECT_EQ(printable("a\n\r\tb", "\n\t"), "a\n?\tb");
}

TEST(Unicode, AnyBytesBecomeValidTextOfTheSameWidth) {
  std::mt19937 random(15);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string safe = printable(bytes);
    EXPECT_NO_THROW(static_cast<void>(nlohmann::json(safe).dump()));
    EXPECT_FALSE(has_controls(safe));
    EXPECT_EQ(display_width(safe), display_width(bytes));
    EXPECT_LE(display_width(shorten(safe, 5)), 5);
  }
}

}  // namespace
}  // namespace bench
