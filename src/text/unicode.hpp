// What it takes to show anyone's text safely. Text is UTF-8, and need not be valid.
#pragma once

#include <string>
#include <string_view>

namespace bench {

/// How many columns of a terminal the text takes: two for a wide character such as 漢, and none
/// for a combining accent.
std::size_t display_width(std::string_view text);

/// Cuts text that is wider than `width` columns, and ends it with "…".
std::string shorten(std::string_view text, std::size_t width);

/// Whether the text has a character that could break a line, reverse it or drive a terminal.
bool has_controls(std::string_view text);

/// Replaces each such character with "?", unless it is one of the ASCII characters in `kept`.
/// Bytes that are not UTF-8 become U+FFFD.
std::string printable(std::string_view text, std::string_view kept = "");

}  // namespace bench
