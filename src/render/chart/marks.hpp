// The palette that tells series apart. Each entry is a colour with a marker shape, so that no
// picture depends on colour alone.
#pragma once

#include <cstddef>
#include <string>

#include "render/chart/markup.hpp"

namespace bench::render {

/// Indices from this one on repeat the earlier entries.
inline constexpr std::size_t kPaletteSize = 6;

/// About how wide a letter is, and a text, in pixels.
inline constexpr double kLetterWidth = 8;
double pixel_width(const std::string& text);

/// A group in which `currentColor` is the entry's colour for a white background. Its class is
/// "look0", "look1" and so on, so that a page's dark theme can override the colour.
Markup svg_in_colour(std::size_t palette_index, const Markup& content);

/// The entry's marker shape, with `tooltip` shown when the pointer is over it.
Markup svg_marker(std::size_t palette_index, double x, double y, const std::string& tooltip = "");

/// The dash pattern of the line through the entry's markers.
const char* svg_dashes(std::size_t palette_index);

// `attributes` are trusted.
Markup svg_text(double x, double y, const std::string& text, const std::string& attributes = "");
Markup svg_path(const std::string& steps, const std::string& attributes);

/// The steps of a path from one point to another.
std::string svg_segment(double x1, double y1, double x2, double y2);

}  // namespace bench::render
