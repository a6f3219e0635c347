#pragma once

#include "render/output.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// Writes a page for a terminal, within the output's width. A table that is too wide gives way as
/// the roles of its columns say. No value is ever cut or broken, so a line is too long only if one
/// value is.
void write_plain_text(const Page& page, const Output& output);

}  // namespace bench::render
