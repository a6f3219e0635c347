#include "render/table/plain_text.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "text/strings.hpp"
#include "text/unicode.hpp"
#include "text/wrap.hpp"

namespace bench::render {
namespace {

std::string shown(const Grid& grid, std::size_t width = 100, bool colour = false) {
  std::string text;
  write_plain_text({{grid}}, {[&](std::string_view piece) { text += piece; }, width, colour});
  return text;
}

Grid timings() {
  return {{{"size", true, Column::Role::parameter},
           label_column("impl"),
           {"median", true},
           {"rate", true},
           {"warnings", false, Column::Role::optional}},
          {{"1024", "plain", "5.05 ms", "1.2 GB/s", "noise"},
           {"1024", "tuned", "310 µs", "20 GB/s", ""}}};
}

TEST(PlainText, AlignsByDisplayWidthAndKeepsARowToALine) {
  const Grid grid{{{"name"}, {"time", true}}, {{"a|\n\033", "5 µs"}, {"漢字字", "10 ms"}}};
  EXPECT_EQ(shown(grid), "name     time\na|??     5 µs\n漢字字  10 ms\n");
}

TEST(PlainText, AWideTableGivesWayInSteps) {
  EXPECT_EQ(shown(timings(), 40),
            "size  impl    median      rate  warnings\n"
            "1024  plain  5.05 ms  1.2 GB/s  noise\n"
            "1024  tuned   310 µs   20 GB/s\n");
  EXPECT_EQ(shown(timings(), 39),
            "size  impl    median      rate\n"
            "1024  plain  5.05 ms  1.2 GB/s\n"
            "1024  tuned   310 µs   20 GB/s\n");
  EXPECT_EQ(shown(timings(), 29),
            "impl    median      rate\n\nsize=1024\n"
            "plain  5.05 ms  1.2 GB/s\n"
            "tuned   310 µs   20 GB/s\n");
  EXPECT_EQ(shown(timings(), 23),
            "impl    median\n\nsize=1024\nplain  5.05 ms\ntuned   310 µs\n\n"
            "impl       rate\n\nsize=1024\nplain  1.2 GB/s\ntuned   20 GB/s\n");
}

TEST(PlainText, OnlyALongNameGetsALineOfItsOwn) {
  const Grid grid{{{"case", false, Column::Role::name}, {"verdict"}},
                  {{"short", "same"}, {"a much longer name", "slower"}}};
  EXPECT_EQ(shown(grid, 20),
            "case         verdict\nshort        same\na much longer name\n             slower\n");
}

TEST(PlainText, ProseWrapsInItsColumn) {
  const Grid grid{{label_column("name"), prose_column("summary")},
                  {{"decay", "The trace update of a spiking network"}}};
  EXPECT_EQ(shown(grid, 30),
            "name   summary\ndecay  The trace update of a\n       spiking network\n");
}

TEST(PlainText, OnlyTheCellWithAToneIsColoured) {
  const Grid grid{{{"name"}, {"check", false, Column::Role::figure, {Tone::bad}}},
                  {{"a ok ", "no"}}};
  EXPECT_EQ(shown(grid, 100, true), "\033[1mname   check\033[0m\na ok   \033[31mno\033[0m\n");
}

TEST(PlainText, AnyTableFitsAnyWidthWithEveryValueWhole) {
  std::mt19937 random(15);
  for (int trial = 0; trial < 300; ++trial) {
    Grid grid{{}, std::vector<Row>(1 + random() % 3)};
    for (std::size_t i = 0, columns = 1 + random() % 14; i < columns; ++i) {
      constexpr std::array kRoles{Column::Role::figure, Column::Role::label,
                                  Column::Role::parameter, Column::Role::name, Column::Role::prose};
      const auto role = kRoles.at(i + 1 < columns ? random() % kRoles.size() : 0);
      grid.columns.push_back({"c" + std::to_string(i), random() % 2 == 0, role});
      for (Row& row : grid.rows) row.push_back(std::to_string(random() % 100'000) + " µs");
    }
    const std::size_t width = 20 + random() % 100;
    const std::string text = shown(grid, width);
    for (const std::string& line : split(text, '\n')) EXPECT_LE(display_width(line), width) << text;
    for (const Row& row : grid.rows) {
      for (const std::string& cell : row) EXPECT_NE(text.find(cell), std::string::npos) << text;
    }
  }
}

TEST(Wrap, KeepsANumberWithItsUnit) {
  EXPECT_EQ(wrap("it took 5.05 ms in all", 12), "it took\n  5.05 ms in\n  all\n");
}

TEST(Wrap, FitsALongWordAndALongTextByCuttingThem) {
  EXPECT_EQ(fit_lines("a abcdefghijkl", 8, 3),
            (std::vector<std::string>{"a", shorten("abcdefghijkl", 8)}));
  EXPECT_EQ(fit_lines("one two six ten red tan", 8, 2).size(), 2);
}

}  // namespace
}  // namespace bench::render
