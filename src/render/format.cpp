#include "render/format.hpp"

// The one table of formats, in the order in which help lists them. Each function is defined in the
// file of its name in export/.
#define BENCH_FORMATS(FORMAT) \
  FORMAT(table_format)        \
  FORMAT(json_format)         \
  FORMAT(jsonl_format)        \
  FORMAT(csv_format)          \
  FORMAT(markdown_format)     \
  FORMAT(gbench_format)       \
  FORMAT(github_action_format)

namespace bench::render {

#define BENCH_DECLARE(function) Format function();
#define BENCH_CALL(function) function(),

// NOLINTNEXTLINE(readability-redundant-declaration): a unity build has seen the definitions.
BENCH_FORMATS(BENCH_DECLARE)

const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats{BENCH_FORMATS(BENCH_CALL)};
  return formats;
}

}  // namespace bench::render
