#include "text/unicode.hpp"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstdint>

namespace bench {
namespace {

// Removes the first character of `text` and returns it. Invalid bytes give a negative number.
UChar32 take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t length = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, length, text.size(), character);
  text.remove_prefix(length);
  return character;
}

bool is_plain_ascii(UChar32 character) { return character >= ' ' && character <= '~'; }

// XML forbids some of the noncharacters, so they count as controls too.
bool is_control(UChar32 character) {
  if (is_plain_ascii(character) || character < 0) return false;
  return (U_GET_GC_MASK(character) & (U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK)) != 0 ||
         u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL) != 0 ||
         u_hasBinaryProperty(character, UCHAR_NONCHARACTER_CODE_POINT) != 0;
}

// A character that `printable` replaces takes the one column of its replacement.
std::size_t columns_of(UChar32 character) {
  if (is_plain_ascii(character) || character < 0 || is_control(character)) return 1;
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const auto width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += columns_of(take_character(text));
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string_view rest = text;
  std::size_t kept_bytes = 0;
  for (std::size_t used = 0; (used += columns_of(take_character(rest))) < width;)
    kept_bytes = text.size() - rest.size();
  return std::string(text.substr(0, kept_bytes)) + "…";
}

bool has_controls(std::string_view text) {
  while (!text.empty()) {
    if (is_control(take_character(text))) return true;
  }
  return false;
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const std::string_view before = text;
    const UChar32 character = take_character(text);
    if (character < 0) {
      safe += "\uFFFD";
    } else if (is_control(character) && kept.find(before.front()) == std::string_view::npos) {
      safe += '?';
    } else {
      safe += before.substr(0, before.size() - text.size());
    }
  }
  return safe;
}

}  // namespace bench
