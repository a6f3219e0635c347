#pragma once

namespace bench::io::report {

const char* style_sheet();

}  // namespace bench::io::report
