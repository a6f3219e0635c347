#include "io/svg_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/grid.hpp"
#include "io/json.hpp"

namespace bench::io {
namespace {

// In pixels.
constexpr int kChartWidth = 760;
constexpr int kChartHeight = 380;
constexpr double kLeft = 64;
constexpr double kRight = 740;
constexpr double kTop = 60;
constexpr double kBottom = 330;
constexpr double kLetterWidth = 7;
constexpr std::size_t kLongestTitle = 90;

// From Okabe and Ito's set.
constexpr std::array kPalette{"#0072b2", "#d55e00", "#000000", "#009e73", "#cc79a7", "#e69f00"};

std::string escape_xml(const std::string& text) {
  // A round trip through JSON replaces whatever is not UTF-8.
  const auto valid = Json::parse(compact(printable(text))).get<std::string>();
  std::string escaped;
  for (const char letter : valid) {
    const bool special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped;
}

std::string svg_text(double x, double y, const std::string& text,
                     const std::string& attributes = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes,
                     escape_xml(text));
}

std::string svg_line(double x1, double y1, double x2, double y2, const std::string& attributes) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", x1, y1, x2, y2, attributes);
}

// Covers some values with about eight round steps, and lays those over a stretch of pixels.
class Scale {
 public:
  Scale(const std::vector<double>& values, double from_px, double to_px)
      : from_px_(from_px), to_px_(to_px) {
    const double low = values.empty() ? 0 : std::ranges::min(values);
    const double high = values.empty() ? 1 : std::ranges::max(values);
    const double rough =
        (high - low > 1e-9 * (1 + std::abs(low)) ? high - low : 1 + std::abs(low) / 1e3) / 10;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step_ = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    first_ = std::floor(low / step_ + 1e-3);
    steps_ = std::max(1, static_cast<int>(std::ceil(high / step_ - first_ - 0.02)));
  }

  [[nodiscard]] double pixel(double value) const {
    return std::lerp(from_px_, to_px_, (value / step_ - first_) / steps_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= steps_; ++i) values.push_back((first_ + i) * step_ + 0.0);
    return values;
  }

 private:
  double from_px_;
  double to_px_;
  double step_;
  double first_;
  int steps_;
};

std::string stroke_of(const Series& series) {
  constexpr std::array kStyles{R"(stroke-width="4" stroke-linecap="round" opacity="0.55")",
                               R"(stroke-width="2")",
                               R"(stroke-width="1.5" stroke-dasharray="6 3")"};
  return fmt::format(R"(fill="none" stroke="{}" {})", kPalette.at(series.colour % kPalette.size()),
                     kStyles.at(static_cast<std::size_t>(series.style)));
}

// Dots that fall on one pixel are drawn once, which bounds the size of the file.
std::string series_path(const Series& series, const Scale& x, const Scale& y) {
  std::string path;
  std::set<std::pair<long, long>> dotted;
  for (const Series::Point& point : series.points) {
    const double left = x.pixel(point.x);
    const double top = y.pixel(point.y);
    if (series.style != Series::Style::dots) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', left, top);
    } else if (dotted.emplace(std::lround(left), std::lround(top)).second) {
      path += fmt::format("M{:.1f} {:.1f}h.1", left, top);
    }
  }
  return fmt::format("<path d=\"{}\" {}/>\n", path, stroke_of(series));
}

std::string legend_of(const Chart& chart) {
  constexpr double kBaseline = 46;
  std::string svg;
  std::set<std::string> shown{""};
  double left = kLeft;
  for (const Series& series : chart.series) {
    const double width = 44 + kLetterWidth * static_cast<double>(text_width(series.label));
    if (!shown.insert(series.label).second || left + width > kChartWidth) continue;
    const double start = series.style == Series::Style::dots ? 17 : 0;
    svg += svg_line(left + start, kBaseline - 4, left + 18, kBaseline - 4, stroke_of(series)) +
           svg_text(left + 25, kBaseline, series.label);
    left += width;
  }
  return svg;
}

std::string chart_svg(const Chart& chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : chart.series) {
    for (const Series::Point& point : series.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  for (const auto& level : chart.levels) ys.push_back(level.second);
  const Scale x(xs, kLeft, kRight);
  const Scale y(ys, kBottom, kTop);

  const std::string middle = R"(text-anchor="middle")";
  const std::string faint = R"(stroke="#e3e3e3")";
  const bool cut = chart.title.size() > kLongestTitle;
  std::string svg = svg_text(kLeft, 22, chart.title.substr(0, kLongestTitle) + (cut ? "…" : ""),
                             R"(font-weight="bold")") +
                    legend_of(chart);
  for (const double tick : x.ticks()) {
    svg += svg_line(x.pixel(tick), kTop, x.pixel(tick), kBottom, faint) +
           svg_text(x.pixel(tick), kBottom + 18, fmt::format("{:g}", tick), middle);
  }
  for (const double tick : y.ticks()) {
    svg +=
        svg_line(kLeft, y.pixel(tick), kRight, y.pixel(tick), faint) +
        svg_text(kLeft - 8, y.pixel(tick) + 4, fmt::format("{:g}", tick), R"(text-anchor="end")");
  }
  svg +=
      svg_text((kLeft + kRight) / 2, kBottom + 38, chart.x_label, middle) +
      svg_text(-(kTop + kBottom) / 2, 20, chart.y_label, middle + R"x( transform="rotate(-90)")x");
  for (const Series& series : chart.series) svg += series_path(series, x, y);
  for (const auto& [name, value] : chart.levels) {
    svg += svg_line(kLeft, y.pixel(value), kRight, y.pixel(value),
                    R"(stroke="#555" stroke-dasharray="2 3")") +
           svg_text(kRight - 4, y.pixel(value) - 5, name, R"(text-anchor="end")");
  }
  return svg;
}

}  // namespace

std::string svg_charts(const std::vector<Chart>& charts) {
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} "
      "{1}\" "
      "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
      kChartWidth, kChartHeight * charts.size());
  for (std::size_t i = 0; i < charts.size(); ++i)
    svg += fmt::format("<g transform=\"translate(0 {})\">\n{}</g>\n", kChartHeight * i,
                       chart_svg(charts[i]));
  return svg + "</svg>\n";
}

}  // namespace bench::io
