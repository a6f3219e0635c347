#include "json/writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "text/unicode.hpp"

namespace bench {
namespace {

// The library's `dump` sets itself up anew for every call, which would take most of the time for a
// large file. So the common values are appended directly.
void append_string(std::string_view value, std::string& text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(value, is_plain)) {
    text.append(1, '"').append(value).append(1, '"');
  } else {
    text += Json(value).dump(-1, ' ', has_controls(value), Json::error_handler_t::replace);
  }
}

template <class Number>
void append_number(Number value, std::string& text) {
  const std::size_t start = text.size();
  fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}"), value);
  // So that it is read back as a real number.
  if (std::is_floating_point_v<Number> && text.find_first_of(".e", start) == std::string::npos)
    text += ".0";
}

void append_compact(const Json& json, std::string& text) {
  if (json.is_string()) return append_string(json.get_ref<const std::string&>(), text);
  if (json.is_number_unsigned()) return append_number(json.get<std::uint64_t>(), text);
  if (json.is_number_integer()) return append_number(json.get<std::int64_t>(), text);
  if (json.is_number() && std::isfinite(json.get<double>()))
    return append_number(json.get<double>(), text);
  if (!json.is_structured()) {
    text += !json.is_boolean() ? "null" : json.get<bool>() ? "true" : "false";
    return;
  }
  text += json.is_array() ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (item != json.begin()) text += ',';
    if (json.is_object()) {
      append_string(item.key(), text);
      text += ':';
    }
    append_compact(*item, text);
  }
  text += json.is_array() ? ']' : '}';
}

bool fits_one_line(const Json& json) {
  return !json.is_object() && std::ranges::all_of(json, &Json::is_primitive);
}

}  // namespace

std::string compact(const Json& json) {
  std::string text;
  append_compact(json, text);
  return text;
}

std::string pretty(const Json& json) { return formatted(json).text + "\n"; }

JsonText formatted(const Json& json) {
  JsonWriter writer;
  writer.value(json);
  return writer.take();
}

void JsonWriter::end() {
  const Level closed = levels_.back();
  levels_.pop_back();
  if (!closed.empty) new_line();
  text_ += closed.closer;
  if (sink_ && levels_.empty()) sink_(std::exchange(text_, {}) + "\n");
}

JsonWriter& JsonWriter::key(std::string_view name) {
  begin_item();
  append_string(name, text_);
  text_ += ": ";
  after_key_ = true;
  return *this;
}

void JsonWriter::value(const Json& json) {
  if (fits_one_line(json)) {
    begin_item();
    return append_compact(json, text_);
  }
  json.is_array() ? begin_array() : begin_object();
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object()) key(item.key());
    value(*item);
  }
  end();
}

// A line break cannot be inside a string, so each one is a place to indent.
void JsonWriter::value(const JsonText& json) {
  begin_item();
  std::string_view rest = json.text;
  for (std::size_t end = 0; (end = rest.find('\n')) != rest.npos; rest.remove_prefix(end + 1)) {
    text_.append(rest, 0, end);
    new_line();
  }
  text_ += rest;
}

void JsonWriter::begin(char opener, char closer) {
  begin_item();
  text_ += opener;
  levels_.push_back({closer});
}

void JsonWriter::begin_item() {
  constexpr std::size_t kBlockBytes = 1 << 16;
  if (sink_ && text_.size() >= kBlockBytes) {
    sink_(text_);
    text_.clear();
  }
  if (std::exchange(after_key_, false) || levels_.empty()) return;
  if (!std::exchange(levels_.back().empty, false)) text_ += ',';
  new_line();
}

void JsonWriter::new_line() { text_.append(1, '\n').append(2 * levels_.size(), ' '); }

}  // namespace bench
