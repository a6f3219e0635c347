#include "json/non_finite.hpp"

#include <string_view>
#include <utility>

namespace bench {

// A block ends at a comma, so that no word is split between two.
NonFiniteAsNull::int_type NonFiniteAsNull::underflow() {
  constexpr std::size_t kBlockBytes = 1 << 14;
  block_.clear();
  while (block_.size() < kBlockBytes || block_.back() != ',') {
    const int_type next = source_.sbumpc();
    if (next == traits_type::eof()) break;
    add(traits_type::to_char_type(next));
  }
  setg(block_.data(), block_.data(), block_.data() + block_.size());
  return block_.empty() ? traits_type::eof() : traits_type::to_int_type(block_.front());
}

void NonFiniteAsNull::add(char letter) {
  block_.push_back(letter);
  if (in_string_) {
    const bool is_escaped = std::exchange(after_backslash_, !after_backslash_ && letter == '\\');
    // No string spans lines, so a quotation mark that is still open at the end was in a comment.
    in_string_ = letter != '\n' && (letter != '"' || is_escaped);
    return;
  }
  in_string_ = letter == '"';
  if (letter != 'N' && letter != 'y') return;
  for (const std::string_view word : {"-NaN", "NaN", "-Infinity", "Infinity"}) {
    if (block_.ends_with(word)) block_.replace(block_.size() - word.size(), word.size(), "null");
  }
}

}  // namespace bench
