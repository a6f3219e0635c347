#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/parameters.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

/// Points by the words that name their curve, such as "cpu", "tuned" and "m=64". Every curve has as
/// many words, of which those that do not apply to it are empty.
class Curves {
 public:
  void add(const std::vector<std::string>& words, Series::Point point);

  /// Draws the curves that have at least two points on copies of `blank`, all on the same scales.
  /// The legend says of a curve at how many points it failed.
  /// The earlier words of a curve's name go in the legend for as long as the palette has enough
  /// entries. The remaining words split the curves among several charts, and go in their titles.
  [[nodiscard]] std::vector<Chart> charts(Chart blank) const;

 private:
  struct Curve {
    std::vector<std::string> words;
    std::vector<Series::Point> points;
  };

  static std::vector<bool> legend_words(const std::vector<Curve>& curves);

  std::map<std::vector<std::string>, std::size_t> places_;
  std::vector<Curve> curves_;
};

/// A number of either type.
std::optional<double> number_in(const Value& value);

}  // namespace bench::render
