#include "render/export/csv_writer.hpp"

#include <array>
#include <charconv>
#include <map>
#include <set>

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

class CsvColumns {
 public:
  /// A cell that is the first of its name and origin gets a new column.
  std::size_t index_of(const Cell& cell) {
    return indices_.try_emplace({cell.origin, cell.name}, indices_.size()).first->second;
  }

  [[nodiscard]] std::size_t size() const { return indices_.size(); }

  // The map is sorted by origin, so fixed columns have the first choice of a title.
  [[nodiscard]] std::vector<std::string> titles() const {
    constexpr std::array kPrefixes{"", "param_", "metric_"};
    std::vector<std::string> titles(size());
    std::set<std::string> taken;
    std::vector<const decltype(indices_)::value_type*> clashing;
    for (const auto& entry : indices_) {
      titles[entry.second] = entry.first.second;
      if (!taken.insert(entry.first.second).second) clashing.push_back(&entry);
    }
    for (const auto* entry : clashing) {
      std::string& title = titles[entry->second];
      do {
        title.insert(0, kPrefixes.at(static_cast<std::size_t>(entry->first.first)));
      } while (!taken.insert(title).second);
    }
    for (std::string& title : titles) title = escape_csv(title);
    return titles;
  }

 private:
  std::map<std::pair<Cell::Origin, std::string>, std::size_t> indices_;
};

}  // namespace

void write_csv(std::size_t count, const std::function<Record(std::size_t)>& record_at,
               const TextSink& sink) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  if (count == 0) return;
  CsvColumns columns;
  for (std::size_t i = 0; i < count; ++i) {
    for (const Cell& cell : record_at(i)) columns.index_of(cell);
  }
  std::string text = join(columns.titles(), ",") + "\n";
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<std::string> row(columns.size());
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
