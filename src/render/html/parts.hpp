// What the sections are made of. Long lists are folded, and very long ones cut, with a note.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/case_labels.hpp"
#include "render/chart/chart.hpp"
#include "render/chart/markup.hpp"
#include "render/table/grid.hpp"

namespace bench::render::html {

Markup heading(const std::string& title, const std::string& detail);

/// A paragraph in small print; nothing for no text.
Markup note(const std::string& text);

/// Text that calls for attention.
Markup alert(const std::string& text);

Markup notes(const std::vector<std::string>& texts);

/// Makes the item at a place in a list. It is not called for those that are cut.
using Maker = std::function<Markup(std::size_t)>;

/// A row's cell in a table.
Markup cell(const Column& column, const std::string& text);

/// `cells_of` gives the cells of a row.
Markup table(const std::vector<Column>& columns, std::size_t rows, const Maker& cells_of);
Markup table(const Grid& grid);

/// Side by side. Those after about the first `open` are folded.
Markup figures(const std::vector<Chart>& charts, std::size_t open = 4);

/// The same for the charts of several axes. An axis with many has its own fold, which then hides no
/// other axis.
Markup figures_by_axis(const std::vector<std::vector<Chart>>& by_axis);

/// A label, a picture that is as wide as there is room for, and figures.
Markup row(const Markup& label, const Markup& picture, const Markup& figures);

/// `top` is shown above the visible rows, and again above the folded ones.
Markup rows(std::size_t count, const Maker& row_at, const Markup& top = {});

/// A picture for a row, in which places across are percentages.
Markup strip(int height, const Markup& content);

/// Strips that share a scale, each with one value on it.
class DotPlot {
 public:
  DotPlot(const Axis& axis, const std::vector<double>& values);

  /// A row with the text of the ticks.
  [[nodiscard]] Markup axis_row(const std::string& label) const;

  [[nodiscard]] Markup dot(double value, const std::optional<Interval>& interval,
                           std::size_t palette_index,
                           const std::optional<Interval>& band = std::nullopt) const;

 private:
  Scale scale_;
};

}  // namespace bench::render::html
