#include "render/chart/markup.hpp"

#include <fmt/core.h>

#include "text/unicode.hpp"

namespace bench::render {

Markup::Markup(const std::string& text) {
  for (const char letter : printable(text)) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      markup_ += letter;
    } else {
      markup_ += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
}

Markup Markup::trusted(std::string markup) {
  Markup made;
  made.markup_ = std::move(markup);
  return made;
}

Markup tag(std::string_view opening, const Markup& content) {
  return Markup::trusted(
      fmt::format("<{}>{}</{}>", opening, content.str(), opening.substr(0, opening.find(' '))));
}

Markup tag_if_any(std::string_view opening, const Markup& content) {
  return content.empty() ? content : tag(opening, content);
}

std::string attribute(std::string_view name, const std::string& text) {
  return fmt::format(" {}='{}'", name, Markup(text).str());
}

}  // namespace bench::render
