#include "render/export/csv_writer.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "text/strings.hpp"
#include "text/unicode.hpp"

namespace bench::render {
namespace {

// Whether a spreadsheet would run the text as a formula, which quoting does not prevent.
bool is_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || std::string_view("=+-@").find(text[first]) == text.npos)
    return false;
  double number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

// Spreadsheets in some locales also split at semicolons and tabs.
std::string escape_csv(std::string_view cell) {
  std::string text = (is_formula(cell) ? "'" : "") + printable(cell, "\t\n");
  if (text.find_first_of(",;\t\"\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

// The columns that some records need.
class CsvColumns {
 public:
  void add(const Record& record) {
    std::set<std::string_view> parameters;
    for (const Cell& cell : record) {
      if (indices_.try_emplace({cell.origin, cell.name}, 0).second)
        in_order_.emplace_back(cell.origin, cell.name);
      if (cell.origin == Origin::parameter) parameters.insert(cell.name);
      if (cell.origin == Origin::metric && parameters.contains(cell.name))
        clashing_metrics_.insert(cell.name);
    }
  }

  /// Numbers the columns, and returns their titles. All records must have been added.
  std::vector<std::string> finish() {
    std::vector<Key> keys = in_order_;
    std::erase_if(keys, [&](const Key& key) { return shares_a_column(key); });
    for (std::size_t i = 0; i < keys.size(); ++i) indices_[keys[i]] = i;
    for (const Key& key : in_order_) {
      if (shares_a_column(key)) indices_[key] = indices_.at({Origin::parameter, key.second});
    }
    // Sorted by origin, fixed columns have the first choice of a title, and then parameters.
    std::ranges::sort(keys);
    std::set<std::string> taken;
    std::vector<std::string> titles(keys.size());
    std::vector<Key> renamed;
    for (const Key& key : keys) {
      titles[indices_.at(key)] = key.second;
      if (!taken.insert(key.second).second) renamed.push_back(key);
    }
    for (const Key& key : renamed) {
      std::string& title = titles[indices_.at(key)];
      while (!taken.insert(title).second)
        title.insert(0, key.first == Origin::parameter ? "param_" : "metric_");
    }
    return titles;
  }

  [[nodiscard]] std::size_t index_of(const Cell& cell) const {
    return indices_.at({cell.origin, cell.name});
  }

 private:
  using Origin = Cell::Origin;
  using Key = std::pair<Origin, std::string>;

  // One workload's metric may use the column of another's parameter, since no row has both.
  [[nodiscard]] bool shares_a_column(const Key& key) const {
    return key.first == Origin::metric && !clashing_metrics_.contains(key.second) &&
           indices_.contains({Origin::parameter, key.second}) &&
           !indices_.contains({Origin::fixed, key.second});
  }

  std::map<Key, std::size_t> indices_;
  std::vector<Key> in_order_;
  std::set<std::string> clashing_metrics_;
};

}  // namespace

void write_csv(std::size_t count, const std::function<Record(std::size_t)>& record_at,
               const TextSink& sink) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  if (count == 0) return;
  CsvColumns columns;
  for (std::size_t i = 0; i < count; ++i) columns.add(record_at(i));
  std::vector<std::string> titles = columns.finish();
  for (std::string& title : titles) title = escape_csv(title);
  std::string text = join(titles, ",") + "\n";
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<std::string> row(titles.size());
    for (const Cell& cell : record_at(i))
      row[columns.index_of(cell)] = escape_csv(to_string(cell.value));
    text += join(row, ",") + "\n";
    if (text.size() >= kBlockBytes) sink(std::exchange(text, {}));
  }
  sink(text);
}

void write_csv(const std::vector<Record>& records, const TextSink& sink) {
  write_csv(
      records.size(), [&](std::size_t i) { return records[i]; }, sink);
}

}  // namespace bench::render
