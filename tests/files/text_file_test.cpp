#include "files/text_file.hpp"

#include <gtest/gtest.h>

#include "files/temporary_folder.hpp"

namespace bench {
namespace {

std::string decoded(const std::string& bytes) {
  const TemporaryFolder folder;
  folder.write("text", bytes);
  return read_text_file(folder.path() + "/text");
}

std::string as_utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

// The text is several blocks long, and characters of every length lie across the blocks' ends.
TEST(TextFile, EveryMarkedEncodingGivesTheSameText) {
  std::string text;
  std::u16string wide;
  for (int i = 0; i < 40'000; ++i) {
    text += "a°漢🙂\n";
    wide += u"a°漢🙂\n";
  }
  EXPECT_TRUE(decoded(text) == text);
  EXPECT_TRUE(decoded("\xEF\xBB\xBF" + text) == text);
  EXPECT_TRUE(decoded(as_utf16(wide, false)) == text);
  EXPECT_TRUE(decoded(as_utf16(wide, true)) == text);
}

TEST(TextFile, BytesThatDoNotDecodeAreMarked) {
  EXPECT_EQ(decoded("40\260C"), "40\uFFFDC");
  EXPECT_EQ(decoded("cut \xE6\xBC"), "cut \uFFFD");
}

TEST(TextFile, RefusesWhatIsEmptyOrNotText) {
  EXPECT_THROW(decoded(""), InputError);
  EXPECT_THROW(decoded("\xFF\xFE"), InputError);
  EXPECT_THROW(read_text_file("/dev/zero"), InputError);
}

}  // namespace
}  // namespace bench
