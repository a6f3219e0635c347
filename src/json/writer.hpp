// JSON as text. What is not finite becomes null, bytes that are not UTF-8 are replaced, and
// characters that could drive a terminal are escaped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "json/fields.hpp"
#include "json/json.hpp"
#include "text/strings.hpp"

namespace bench {

/// On one line.
std::string compact(const Json& json);

/// Indented, with each array of plain values kept to one line, and with a line break at the end.
std::string pretty(const Json& json);

/// Writes what `pretty` would, a value at a time.
class JsonWriter {
 public:
  /// Without a sink, the text is kept for `take`.
  explicit JsonWriter(TextSink sink = nullptr) : sink_(std::move(sink)) {}

  void begin_object() { begin('{', '}'); }
  void begin_array() { begin('[', ']'); }

  /// Closes the innermost object or array. After the outermost, the sink has had all of the text.
  void end();

  /// Within an object, this comes before each value.
  JsonWriter& key(std::string_view name);

  void value(const Json& json);
  void value(const JsonText& json);

  [[nodiscard]] JsonText take() const { return {text_}; }

 private:
  struct Level {
    char closer;
    bool empty = true;
  };

  void begin(char opener, char closer);
  void begin_item();
  void new_line();

  TextSink sink_;
  std::string text_;
  std::vector<Level> levels_;
  bool after_key_ = false;
};

JsonText formatted(const Json& json);

}  // namespace bench
