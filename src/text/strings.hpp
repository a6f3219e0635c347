// Small operations on strings. None depends on the locale.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Takes text a piece at a time, so that a large document need never be whole in memory.
using TextSink = std::function<void(std::string_view)>;

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether it is one of A to Z, in either case.
inline bool is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }

/// How many digits the text starts with.
std::size_t count_digits(std::string_view text);

/// Removes the white space at both ends.
std::string trim(std::string_view text);

/// The same, as a view of the text.
std::string_view trimmed(std::string_view text);

/// Replaces each `old`, which must not be empty.
std::string replace_all(std::string_view text, std::string_view old, std::string_view with);

/// Splits at every `separator`, keeps empty parts, and trims the spaces around each.
std::vector<std::string> split(std::string_view text, char separator);

/// Changes only the letters A to Z.
std::string lower_case(std::string text);

/// Whether a file's name ends in ".json", in any letter case.
bool is_json_name(const std::string& name);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// A line that a POSIX shell splits into exactly these words.
std::string shell_command(std::vector<std::string> words);

/// "--observe-every" for "observe_every".
std::string flag_name(std::string_view name);

}  // namespace bench
