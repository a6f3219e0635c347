#include "text/strings.hpp"

#include <algorithm>

namespace bench {

std::size_t count_digits(std::string_view text) {
  return std::ranges::find_if_not(text, is_digit) - text.begin();
}

std::string trim(std::string_view text) { return std::string(trimmed(text)); }

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char one) {
    return one == ' ' || one == '\t' || one == '\r' || one == '\n';
  };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string replace_all(std::string_view text, std::string_view old, std::string_view with) {
  std::string replaced;
  for (std::size_t at = text.find(old); at != text.npos; at = text.find(old)) {
    replaced.append(text.substr(0, at)).append(with);
    text.remove_prefix(at + old.size());
  }
  return replaced.append(text);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    parts.push_back(trim(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return parts;
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

bool is_json_name(const std::string& name) { return lower_case(name).ends_with(".json"); }

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string shell_command(std::vector<std::string> words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:_";
  for (std::string& word : words) {
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) continue;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    word = quoted + "'";
  }
  return join(words, " ");
}

std::string flag_name(std::string_view name) {
  std::string flag = "--" + std::string(name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

}  // namespace bench
