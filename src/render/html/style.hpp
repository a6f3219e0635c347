#pragma once

namespace bench::render::html {

const char* style_sheet();

}  // namespace bench::render::html
