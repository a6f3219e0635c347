#include "render/table/plain_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <utility>

#include "text/strings.hpp"
#include "text/unicode.hpp"
#include "text/wrap.hpp"

namespace bench::render {
namespace {

constexpr std::size_t kGapWidth = 2;
constexpr std::size_t kNarrowestProse = 16;

// The indices of some of a grid's columns, in order.
using Selection = std::vector<std::size_t>;

// A grid, and the way in which it fits a width.
class FittedGrid {
 public:
  FittedGrid(const Grid& grid, const Output& output) : grid_(grid), output_(output) {
    for (std::size_t i = 0; i < grid.columns.size(); ++i) {
      shown_.push_back(i);
      widths_.push_back(display_width(grid.columns[i].title));
      for (const Row& row : grid.rows) widths_[i] = std::max(widths_[i], display_width(row[i]));
    }
    // Each step gives up a little more than the one before.
    if (!fits(shown_)) std::erase_if(shown_, [&](std::size_t i) { return is(i, Role::optional); });
    narrow_prose();
    if (!fits(shown_)) move_to_headings([&](auto i) { return is(i, Role::parameter); });
    if (!fits(shown_))
      move_to_headings(
          [&](auto i) { return is(i, Role::label) && grid_.rows.size() > 1 && is_constant(i); });
    narrow_names();
    if (!fits(shown_)) move_to_headings([&](auto i) { return is(i, Role::name); });
    if (!each_fits_beside_repeated()) move_to_headings([&](auto i) { return is(i, Role::label); });
  }

  [[nodiscard]] std::string text() const {
    std::string text = grid_.caption.empty() ? "" : wrap(grid_.caption, output_.width);
    const char* gap = "";
    for (const Selection& part : parts()) text += std::exchange(gap, "\n") + table(part);
    return text;
  }

 private:
  using Role = Column::Role;

  [[nodiscard]] bool is(std::size_t column, Role role) const {
    return grid_.columns[column].role == role;
  }

  [[nodiscard]] bool is_repeated(std::size_t column) const {
    return is(column, Role::label) || is(column, Role::verdict);
  }

  [[nodiscard]] std::string title(std::size_t column, const Selection& part) const {
    const auto first = std::ranges::find_if(part, [&](auto i) { return is(i, Role::figure); });
    const bool is_first = first != part.end() && *first == column;
    return (is_first ? grid_.first_figure_prefix : "") + grid_.columns[column].title;
  }

  [[nodiscard]] std::vector<std::size_t> widths_of(const Selection& part) const {
    std::vector<std::size_t> widths;
    for (const std::size_t i : part)
      widths.push_back(std::max(widths_[i], display_width(title(i, part))));
    return widths;
  }

  [[nodiscard]] bool fits(const Selection& part) const {
    std::size_t total = 0;
    for (const std::size_t width : widths_of(part)) total += width + kGapWidth;
    return total <= output_.width + kGapWidth;
  }

  [[nodiscard]] Selection repeated() const {
    Selection found = shown_;
    std::erase_if(found, [&](std::size_t i) { return !is_repeated(i); });
    return found;
  }

  static Selection with(Selection part, std::size_t column) {
    part.insert(std::ranges::upper_bound(part, column), column);
    return part;
  }

  [[nodiscard]] bool each_fits_beside_repeated() const {
    return std::ranges::all_of(
        shown_, [&](std::size_t i) { return is_repeated(i) || fits(with(repeated(), i)); });
  }

  // The widest prose column gives way first. None gets narrower than a word in it.
  void narrow_prose() {
    Selection prose = shown_;
    std::erase_if(prose, [&](std::size_t i) { return !is(i, Role::prose); });
    while (!prose.empty() && !fits(shown_)) {
      const std::size_t widest = std::ranges::max(prose, {}, [&](auto i) { return widths_[i]; });
      std::size_t narrower = 0;
      for (const Row& row : grid_.rows) {
        for (const std::string& line :
             wrap_lines(row[widest], std::max(widths_[widest] - 1, kNarrowestProse)))
          narrower = std::max(narrower, display_width(line));
      }
      if (narrower >= widths_[widest]) std::erase(prose, widest);
      widths_[widest] = std::min(widths_[widest], narrower);
    }
  }

  // A name that is too long for the room that is left gets a line of its own, over its row.
  void narrow_names() {
    for (const std::size_t i : shown_) {
      const std::size_t narrowest = display_width(grid_.columns[i].title);
      while (is(i, Role::name) && widths_[i] > narrowest && !fits(shown_)) --widths_[i];
    }
  }

  [[nodiscard]] bool is_constant(std::size_t column) const {
    return std::ranges::all_of(
        grid_.rows, [&](const Row& row) { return row[column] == grid_.rows.front()[column]; });
  }

  void move_to_headings(const std::function<bool(std::size_t)>& should_move) {
    for (const std::size_t i : Selection(shown_)) {
      if (!should_move(i)) continue;
      std::erase(shown_, i);
      in_headings_ = with(in_headings_, i);
    }
  }

  // As many columns as fit beside the repeated ones, and then the rest in further tables.
  [[nodiscard]] std::vector<Selection> parts() const {
    std::vector<Selection> all{repeated()};
    for (const std::size_t i : shown_) {
      if (is_repeated(i)) continue;
      if (all.back() != repeated() && !fits(with(all.back(), i))) all.push_back(repeated());
      all.back() = with(all.back(), i);
    }
    return all;
  }

  [[nodiscard]] std::string heading(const Row& row) const {
    std::vector<std::string> words;
    for (const std::size_t i : in_headings_) {
      if (row[i].empty() || row[i] == kNoValue) continue;
      words.push_back(is(i, Role::name) ? row[i] : grid_.columns[i].title + "=" + row[i]);
    }
    return join(words, " ");
  }

  [[nodiscard]] std::string table(const Selection& part) const {
    const std::vector<std::size_t> widths = widths_of(part);
    Row titles;
    for (const std::size_t i : part) titles.push_back(title(i, part));
    std::string text = line(titles, part, widths, std::nullopt);
    text = (output_.colour ? "\033[1m" + text + "\033[0m" : text) + "\n";
    std::string last_heading;
    for (std::size_t row = 0; row < grid_.rows.size(); ++row) {
      if (std::string next = heading(grid_.rows[row]); next != last_heading) {
        text += "\n" + wrap(next, output_.width);
        last_heading = std::move(next);
      }
      Row shown = grid_.rows[row];
      for (const std::size_t i : part) {
        if (is(i, Role::name) && display_width(shown[i]) > widths_[i])
          text += wrap(std::exchange(shown[i], ""), output_.width);
      }
      for (const Row& cells : lines_of(shown, part)) text += line(cells, part, widths, row) + "\n";
    }
    return text;
  }

  // A row takes several lines if its prose is wrapped.
  [[nodiscard]] std::vector<Row> lines_of(const Row& row, const Selection& part) const {
    std::vector<Row> lines(1, Row(part.size()));
    for (std::size_t at = 0; at < part.size(); ++at) {
      lines[0][at] = row[part[at]];
      if (!is(part[at], Role::prose)) continue;
      const std::vector<std::string> pieces = wrap_lines(row[part[at]], widths_[part[at]]);
      lines.resize(std::max(lines.size(), pieces.size()), Row(part.size()));
      for (std::size_t i = 0; i < pieces.size(); ++i) lines[i][at] = pieces[i];
    }
    return lines;
  }

  [[nodiscard]] std::string line(const Row& cells, const Selection& part,
                                 const std::vector<std::size_t>& widths,
                                 std::optional<std::size_t> row) const {
    std::string text;
    for (std::size_t at = 0; at < part.size(); ++at) {
      const Column& column = grid_.columns[part[at]];
      const std::size_t padding = widths[at] - display_width(cells[at]);
      const Tone tone = row && !column.tones.empty() ? column.tones[*row] : Tone::plain;
      text.append(column.right_aligned ? padding : 0, ' ');
      text += coloured(printable(cells[at]), tone);
      text.append((column.right_aligned ? 0 : padding) + kGapWidth, ' ');
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

  [[nodiscard]] std::string coloured(std::string text, Tone tone) const {
    constexpr std::array kAnsiColours{0, 32, 33, 31};  // In the order of `Tone`.
    if (!output_.colour || tone == Tone::plain || text.empty()) return text;
    return fmt::format("\033[{}m{}\033[0m", kAnsiColours.at(static_cast<std::size_t>(tone)), text);
  }

  const Grid& grid_;
  const Output& output_;
  std::vector<std::size_t> widths_;
  Selection shown_;
  Selection in_headings_;
};

}  // namespace

void write_plain_text(const Page& page, const Output& output) {
  std::string text;
  for (const auto& block : page.blocks) {
    const auto* paragraphs = std::get_if<Paragraphs>(&block);
    if (paragraphs != nullptr && paragraphs->also_on_standard_error) continue;
    if (!text.empty()) text += "\n";
    if (paragraphs == nullptr) {
      text += FittedGrid(std::get<Grid>(block), output).text();
      continue;
    }
    for (const std::string& paragraph : paragraphs->texts) text += wrap(paragraph, output.width);
  }
  output.write(text);
}

}  // namespace bench::render
