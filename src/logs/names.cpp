#include "logs/names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "logs/timestamp.hpp"
#include "text/strings.hpp"

namespace bench::logs {
namespace {

using Words = std::vector<std::string>;

// Each unit with its spellings, which have a space on either side.
template <class Unit>
using Spellings = std::pair<Unit, std::string_view>;

constexpr std::array<Spellings<TimeUnit>, 7> kTimeUnits{
    {{{"ns", 1e-9}, " ns nsec nsecs nanos nanosec nanosecond nanoseconds "},
     {{"µs", 1e-6}, " us usec usecs micros microsec microsecond microseconds "},
     {{"ms", 1e-3}, " ms msec msecs millis millisec millisecs millisecond milliseconds "},
     {{"s", 1}, " s sec secs second seconds "},
     {{"min", 60}, " min mins minute minutes "},
     {{"h", kHourS}, " h hr hrs hour hours "},
     {{"days", kDayS}, " day days "}}};

constexpr std::array<Spellings<TemperatureUnit>, 3> kTemperatureUnits{
    {{kCelsius, " c degc degreesc celsius centigrade mc millidegrees "},
     {{"°F", 32, 5.0 / 9}, " f degf degreesf fahrenheit "},
     {{"K", 273.15, 1}, " k kelvin "}}};

constexpr std::string_view kTimeWords = " time timestamp datetime date elapsed epoch uptime ";
constexpr std::string_view kOtherUnits = " w mw watt watts mhz ghz rpm ";
constexpr std::string_view kOtherQuantities = " power clock clocks utilization ";

bool is_among(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != list.npos;
}

template <class Unit, std::size_t Count>
std::optional<Unit> unit_called(const std::array<Spellings<Unit>, Count>& units,
                                const std::string& word) {
  for (const auto& [unit, spellings] : units) {
    if (is_among(spellings, word)) return unit;
  }
  return std::nullopt;
}

// The parts of words that are run together: "timeMs", or "tempf".
Words parts_of_words(std::string_view name) {
  std::string spaced;
  for (const char letter : name) {
    const bool after_small = !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z';
    if (after_small && letter >= 'A' && letter <= 'Z') spaced += ' ';
    spaced += letter;
  }
  Words parts;
  for (std::string& word : words_of(spaced)) {
    for (const std::string_view stem : {"time", "elapsed", "temp", "temperature"}) {
      const std::string rest = word.starts_with(stem) ? word.substr(stem.size()) : "";
      if (!time_unit(rest) && !temperature_unit(rest)) continue;
      parts.emplace_back(stem);
      word = rest;
    }
    parts.push_back(word);
  }
  return parts;
}

// A unit may be in two words, as "milli seconds" is, and the parts of "mS" are.
template <class Unit, std::size_t Count>
std::optional<Unit> last_unit_in(const std::array<Spellings<Unit>, Count>& units,
                                 std::string_view name) {
  const Words words = parts_of_words(name);
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    const bool has_prefix = word + 1 != words.rend() && unit_called(units, word[1] + *word);
    if (const auto unit = unit_called(units, has_prefix ? word[1] + *word : *word)) return unit;
  }
  return std::nullopt;
}

bool has_word(std::string_view name, std::string_view list) {
  const auto is_listed = [&](const std::string& word) { return is_among(list, word); };
  return std::ranges::any_of(words_of(name), is_listed) ||
         std::ranges::any_of(parts_of_words(name), is_listed);
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kSigns{
      {{"\u00B5", "u"}, {"\u03BC", "u"}, {"\uFFFDs", "us"}, {"℃", " c"}, {"℉", " f"}}};
  std::string text = lower_case(std::string(name));
  for (const auto& [sign, letters] : kSigns) {
    if (text.find(sign) != text.npos) text = replace_all(text, sign, letters);
  }
  std::ranges::replace_if(
      text, [](char letter) { return !is_letter(letter) && !is_digit(letter); }, ' ');
  Words words = split(text, ' ');
  std::erase(words, "");
  return words;
}

std::string letters_and_digits(std::string_view name) { return join(words_of(name), ""); }

std::optional<TimeUnit> time_unit(std::string_view unit) {
  return unit_called(kTimeUnits, letters_and_digits(unit));
}

std::optional<TemperatureUnit> temperature_unit(std::string_view unit) {
  return unit_called(kTemperatureUnits, letters_and_digits(unit));
}

std::optional<TimeUnit> time_unit_in(std::string_view name) {
  return last_unit_in(kTimeUnits, name);
}

std::optional<TemperatureUnit> temperature_unit_in(std::string_view name) {
  return last_unit_in(kTemperatureUnits, name);
}

// "Latency (ms)" and "MB/s" have a unit of time too, but "t (ms)" and "seconds" have nothing else.
bool names_a_time(std::string_view name) {
  const Words words = words_of(name);
  const auto is_time = [](const std::string& word) { return word == "t" || time_unit(word); };
  return has_word(name, kTimeWords) || (!words.empty() && std::ranges::all_of(words, is_time));
}

bool names_a_temperature(std::string_view name) {
  if (has_word(name, kTimeWords) || name.find('%') != name.npos) return false;
  return letters_and_digits(name).find("temp") != std::string::npos ||
         has_word(name, kTemperatureUnits[0].second) || has_word(name, " degrees fahrenheit ") ||
         name.find("°") != name.npos;
}

bool names_another_quantity(std::string_view name) {
  return name.find('%') != name.npos || has_word(name, kOtherUnits) ||
         has_word(name, kOtherQuantities);
}

bool is_unit(std::string_view text) {
  return text == "%" || time_unit(text) || temperature_unit(text) ||
         is_among(kOtherUnits, letters_and_digits(text));
}

}  // namespace bench::logs
