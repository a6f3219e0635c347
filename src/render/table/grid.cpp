#include "render/table/grid.hpp"

#include <algorithm>

namespace bench::render {

void Grid::drop_empty_columns() {
  for (auto i = std::ssize(columns); i-- > 0;) {
    const auto is_empty = [i](const Row& row) { return row[i].empty(); };
    if (!std::all_of(rows.begin(), rows.end(), is_empty)) continue;
    columns.erase(columns.begin() + i);
    for (Row& row : rows) row.erase(row.begin() + i);
  }
}

void Page::add_text(std::vector<std::string> texts, bool also_on_standard_error) {
  if (!texts.empty()) blocks.emplace_back(Paragraphs{std::move(texts), also_on_standard_error});
}

void Page::add_table(Grid grid) {
  if (!grid.rows.empty()) blocks.emplace_back(std::move(grid));
}

}  // namespace bench::render
