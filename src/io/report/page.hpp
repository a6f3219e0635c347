#pragma once

#include <string>

#include "io/report/contents.hpp"

namespace bench::io::report {

/// One HTML file that has no script and loads nothing.
std::string html_page(const Contents& contents);

}  // namespace bench::io::report
