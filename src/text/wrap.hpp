#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Breaks text at spaces into lines of at most `width` columns, after making it `printable`. Lines
/// after the first start with `indent` spaces. A word is never broken, even if it is too long, and
/// a number stays on the line of the word after it, as in "5.05 ms".
std::vector<std::string> wrap_lines(std::string_view text, std::size_t width,
                                    std::size_t indent = 0);

/// The same for a place with no room to spare. The text is cut to the length of `full_lines` lines,
/// and a word that is too long for a line is cut too.
std::vector<std::string> fit_lines(const std::string& text, std::size_t width,
                                   std::size_t full_lines);

/// The lines of `wrap_lines` as one string, with a line break after each.
std::string wrap(std::string_view text, std::size_t width, std::size_t indent = 2);

}  // namespace bench
