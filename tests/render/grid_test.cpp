#include "render/table/grid.hpp"

#include <gtest/gtest.h>

namespace bench::render {
namespace {

Grid sample() { return {{{"name"}, {"time", true}}, {{"a,\"b\"|\n", "5 µs"}, {"c", "10 ms"}}}; }

TEST(Grid, AlignsByCharactersAndKeepsARowToALine) {
  EXPECT_EQ(render(sample(), Format::table), "name      time\na,\"b\"|?   5 µs\nc        10 ms\n");
  EXPECT_EQ(sample().width(), 14);
}

TEST(Grid, TextStaysTextInCsvAndMarkdown) {
  EXPECT_EQ(render(sample(), Format::csv), "name,time\n\"a,\"\"b\"\"|\n\",5 µs\nc,10 ms\n");
  EXPECT_EQ(render(sample(), Format::markdown),
            "| name | time |\n|---|---:|\n| a,\"b\"\\|? | 5 µs |\n| c | 10 ms |\n");
}

}  // namespace
}  // namespace bench::render
