// Tables as plain text, for a terminal.
#include "render/table/pages.hpp"
#include "render/table/plain_text.hpp"

namespace bench::render {

Format table_format() {
  Format format = format_for_people<write_plain_text>("table");
  format.shares_stream = true;
  return format;
}

}  // namespace bench::render
