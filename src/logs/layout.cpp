#include "logs/layout.hpp"

#include <algorithm>
#include <map>

#include "bench/errors.hpp"
#include "logs/names.hpp"
#include "logs/quantity.hpp"
#include "logs/timestamp.hpp"

namespace bench::logs {
namespace {

constexpr std::size_t kSampleBytes = 1 << 20;
constexpr std::size_t kSampleRows = 2000;

// A row's shape has one of these letters for each field, up to the last that is not empty.
constexpr char kReading = 'r';
constexpr char kText = 't';
constexpr char kEmpty = ' ';

struct Splitting {
  char separator = ',';
  std::vector<Row> rows{};
  std::vector<std::string> shapes{};

  /// How many groups of digits are inside readings, in the rows that could be data.
  double score = 0;
};

bool could_be_data(const std::string& shape) { return std::ranges::count(shape, kReading) >= 2; }

std::string shape_of(const Row& row, const Layout& layout) {
  std::string shape;
  if (row.is_comment) return shape;
  for (const std::string& field : row.fields)
    shape += field.empty() ? kEmpty : layout.is_reading(field) ? kReading : kText;
  return shape.substr(0, shape.find_last_not_of(kEmpty) + 1);
}

Splitting split_at(char separator, std::string_view text, const Layout& layout) {
  Splitting splitting{separator};
  RowReader reader(text, separator);
  for (Row row; splitting.rows.size() < kSampleRows && reader.read(row);) {
    const std::string& shape = splitting.shapes.emplace_back(shape_of(row, layout));
    splitting.rows.push_back(row);
    if (!could_be_data(shape)) continue;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      if (shape[i] == kReading) splitting.score += count_digit_groups(row.fields[i]);
    }
  }
  return splitting;
}

// A comma may be a decimal one, and a space may be inside a field, so they must do clearly better.
Splitting best_splitting(std::string_view text, const Layout& layout) {
  Splitting best;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    Splitting next = split_at(separator, text, layout);
    if (next.score > (separator == ' ' ? 1.5 : 1.1) * best.score) best = std::move(next);
  }
  return best;
}

// The place of the first row of the commonest shape.
std::size_t find_model(const std::vector<std::string>& shapes) {
  std::map<std::string_view, int> counts;
  std::string_view commonest;
  for (const std::string& shape : shapes) {
    if (could_be_data(shape) && ++counts[shape] > counts[commonest]) commonest = shape;
  }
  return std::ranges::find(shapes, commonest) - shapes.begin();
}

// Rows above the model are data too, as far up as they have a reading where it has one. So a faulty
// first row is reported, and is not taken for a title.
std::size_t find_start(const Splitting& splitting, std::size_t model) {
  const std::string& model_shape = splitting.shapes[model];
  const std::size_t first_reading = model_shape.find(kReading);
  const std::size_t second_reading = model_shape.find(kReading, first_reading + 1);
  std::size_t start = model;
  for (std::size_t i = model; i-- > 0;) {
    const Row& row = splitting.rows[i];
    if (row.fields.size() <= second_reading || row.fields[second_reading].empty()) continue;
    if (std::ranges::all_of(row.fields, is_missing)) continue;
    const std::string& shape = splitting.shapes[i];
    const auto has_reading_at = [&](std::size_t place) {
      return place < shape.size() && shape[place] == kReading;
    };
    const bool is_data = has_reading_at(first_reading) ||
                         (has_reading_at(second_reading) && !names_a_time(row.fields.front()));
    if (is_data) start = i;
    if (!is_data && !row.is_comment) break;
  }
  return start;
}

}  // namespace

bool Layout::is_reading(const std::string& field) const {
  return parse_quantity(field) || parse_timestamp(field, time_format);
}

bool Layout::may_be_data(const Row& row) const {
  if (row.is_comment || row.fields.size() <= first_reading) return false;
  return is_missing(row.fields[first_reading]) || is_reading(row.fields[first_reading]);
}

Layout find_layout(std::string_view text, const std::string& time_format) {
  Layout layout{.time_format = time_format, .model = {}, .above = {}, .sample = {}};
  Splitting best = best_splitting(text.substr(0, kSampleBytes), layout);
  if (best.score == 0) {
    throw InputError(
        time_format.empty()
            ? "no row has both a time and a temperature; --time-format reads an unusual time"
            : "no row has both a temperature and a time like --time-format '" + time_format + "'");
  }
  const std::size_t model = find_model(best.shapes);
  const auto start = best.rows.begin() + static_cast<std::ptrdiff_t>(find_start(best, model));
  layout.separator = best.separator;
  layout.model = best.rows[model];
  layout.first_reading = best.shapes[model].find(kReading);
  layout.above.assign(best.rows.begin(), start);
  layout.sample.assign(start, best.rows.end());
  return layout;
}

}  // namespace bench::logs
