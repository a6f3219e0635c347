#include "text/wrap.hpp"

#include "text/strings.hpp"
#include "text/unicode.hpp"

namespace bench {
namespace {

// "5.05" or "time=5.05", but not the end of a sentence.
bool is_number(std::string_view word) {
  word.remove_prefix(word.rfind('=') + 1);
  return !word.empty() && word.find_first_not_of("0123456789.+-") == std::string_view::npos &&
         !word.ends_with('.');
}

// The pieces of the text that must each stay on one line.
std::vector<std::string> unbreakable_pieces(std::string_view text) {
  std::vector<std::string> pieces;
  bool after_number = false;
  for (const std::string& word : split(printable(text), ' ')) {
    const bool is_unit = after_number && word.find('=') == std::string::npos;
    if (is_unit) {
      pieces.back() += " " + word;
    } else {
      pieces.push_back(word);
    }
    after_number = !is_unit && is_number(word);
  }
  return pieces;
}

}  // namespace

std::vector<std::string> wrap_lines(std::string_view text, std::size_t width, std::size_t indent) {
  std::vector<std::string> lines(1);
  std::size_t used = 0;
  for (const std::string& piece : unbreakable_pieces(text)) {
    const std::size_t piece_width = display_width(piece);
    if (used > 0 && used + 1 + piece_width > width) {
      lines.emplace_back(indent, ' ');
      used = indent;
    } else if (used > 0) {
      lines.back() += ' ';
      ++used;
    }
    lines.back() += piece;
    used += piece_width;
  }
  return lines;
}

std::vector<std::string> fit_lines(const std::string& text, std::size_t width,
                                   std::size_t full_lines) {
  std::vector<std::string> lines = wrap_lines(shorten(text, full_lines * width), width);
  for (std::string& line : lines) line = shorten(line, width);
  return lines;
}

std::string wrap(std::string_view text, std::size_t width, std::size_t indent) {
  return join(wrap_lines(text, width, indent), "\n") + "\n";
}

}  // namespace bench
