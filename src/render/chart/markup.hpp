// HTML and SVG, built so that text cannot be mistaken for them.
#pragma once

#include <string>
#include <string_view>

namespace bench::render {

/// Any string becomes one by being escaped, unless it is passed through `trusted`.
class Markup {
 public:
  Markup() = default;
  Markup(const std::string& text);
  Markup(const char* text) : Markup(std::string(text)) {}

  /// For markup that holds nothing from a file.
  static Markup trusted(std::string markup);

  Markup& operator+=(const Markup& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Markup operator+(Markup first, const Markup& second) {
    first += second;
    return first;
  }

  [[nodiscard]] bool empty() const { return markup_.empty(); }
  [[nodiscard]] const std::string& str() const { return markup_; }

 private:
  std::string markup_;
};

/// `opening` is the name and the attributes, such as "td class='wide'", and is trusted.
Markup tag(std::string_view opening, const Markup& content = {});

/// The same, or nothing if there is no content.
Markup tag_if_any(std::string_view opening, const Markup& content);

/// An attribute for an opening, with a space before it.
std::string attribute(std::string_view name, const std::string& text);

}  // namespace bench::render
