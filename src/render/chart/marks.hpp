// The colours and shapes that tell series apart. Each look has one of both, so that no picture
// depends on colour alone.
#pragma once

#include <cstddef>
#include <string>

#include "render/chart/markup.hpp"

namespace bench::io {

/// After this many, they repeat.
inline constexpr std::size_t kLooks = 6;

/// Within it, `currentColor` is the look's colour on white. It has the class "look0", "look1" and
/// so on, by which a page can give it another.
Markup svg_in_look(std::size_t look, const Markup& content);

/// The look's shape, with `hint` shown when the pointer is over it.
Markup svg_marker(std::size_t look, double x, double y, const std::string& hint = "");

/// For the line through the look's markers.
const char* svg_dashes(std::size_t look);

// `attributes` are trusted.
Markup svg_text(double x, double y, const std::string& text, const std::string& attributes = "");
Markup svg_path(const std::string& steps, const std::string& attributes);

/// The steps of a path from one point to another.
std::string svg_segment(double x1, double y1, double x2, double y2);

}  // namespace bench::io
