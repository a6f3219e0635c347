// Small operations on strings. None depends on the locale.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Takes text a piece at a time, so that a large document need never be whole in memory.
using TextSink = std::function<void(std::string_view)>;

/// Removes the white space at both ends.
std::string trim(std::string_view text);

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
