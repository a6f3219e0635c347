#pragma once

#include <string>

#include "analysis/report.hpp"

namespace bench::io::report {

/// One HTML file that has no script and loads nothing.
std::string html_page(const Contents& contents);

}  // namespace bench::io::report
