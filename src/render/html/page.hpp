#pragma once

#include <string>

#include "analysis/report.hpp"

namespace bench::render::html {

/// One HTML file that has no script and loads nothing.
std::string html_page(const analysis::Report& report);

}  // namespace bench::render::html
