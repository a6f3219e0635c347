// The kinds of file that a picture can be saved as. librsvg and Cairo make PNG and PDF from the
// SVG. They are loaded on first use, since with their own libraries they are larger than this
// program.
#pragma once

#include <array>
#include <string>

#include "render/chart/picture.hpp"
#include "text/names.hpp"

namespace bench::render {

enum class PictureFormat { svg, png, pdf };

/// Throws `UnavailableError` if this machine lacks a library that the format needs.
void require_libraries_for(PictureFormat format);

/// The bytes of the file.
std::string encode_picture(const Picture& picture, PictureFormat format);

}  // namespace bench::render

template <>
inline constexpr std::array bench::kNames<bench::render::PictureFormat>{"svg", "png", "pdf"};
