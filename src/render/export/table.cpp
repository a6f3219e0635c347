// Tables as plain text, for a terminal.
#include "render/table/pages.hpp"
#include "render/table/plain_text.hpp"

namespace bench::render {

Format table_format() {
  Format format = format_for_people<write_plain_text>("table");
  format.shares_stream = true;
  // Scripts take the answer as it is, so it stands alone.
  format.pick = [](const Pick& pick, const Output& output) {
    if (pick.chosen) output.write(pick.candidates[*pick.chosen].name + "\n");
  };
  return format;
}

}  // namespace bench::render
