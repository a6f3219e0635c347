#include "harness/check/output_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "harness/check/values.hpp"
#include "kernels/common/integer.hpp"
#include "model/dtype.hpp"
#include "text/units.hpp"

namespace bench::harness {
namespace {

constexpr double kNegligible = 1e-30;

// Fewer values than this may all be small by chance. In many more, a wrong stretch would be lost.
constexpr std::int64_t kShortestPiece = 16;
constexpr std::int64_t kLongestPiece = 1024;
constexpr std::int64_t kMostParts = 1 << 18;

// A part's error scatters more than the whole's, so it may be this many tolerances of its own size.
constexpr double kPartMargin = 10;

// An element may be off by these many tolerances of its piece's RMS, plus these of its own size.
constexpr double kElementMargin = 30;
constexpr double kOwnSizeMargin = 4;

// Rows are alike if their mean holds more than this share of their sum of squares.
constexpr double kMostCommonShare = 0.75;

// Calls `visit` for each index of a range, on all threads if they have enough values to work on.
template <class Visit>
void share_range(std::int64_t begin, std::int64_t end, std::int64_t values, const Visit& visit) {
  if (values < 1 << 16) {  // Even a parallel region of one thread takes longer than a few values.
    for (std::int64_t i = begin; i < end; ++i) visit(i);
    return;
  }
#pragma omp parallel for
  for (std::int64_t i = begin; i < end; ++i) visit(i);
}

// The offset of the first value that is NaN or, unless they are allowed, infinite.
std::optional<std::int64_t> first_non_finite(const Array& array, bool allow_infinities) {
  return with_values(array, [&](auto values) {
    const std::int64_t count = std::ssize(values);
    std::int64_t first = count;
#pragma omp parallel for reduction(min : first) if (count > 1 << 20)
    for (std::int64_t i = 0; i < count; ++i) {
      if (allow_infinities ? std::isnan(values[i]) : !std::isfinite(values[i]))
        first = std::min(first, i);
    }
    return first < count ? std::optional(first) : std::nullopt;
  });
}

double value_at(const Array& array, std::int64_t offset) {
  return with_values(array, [&](auto values) { return static_cast<double>(values[offset]); });
}

double largest_storable(const Array& array) {
  return with_values(array, []<class T>(std::span<const T>) {
    if constexpr (kIsHalfFloat<T>) {
      return static_cast<double>(T::largest());
    } else {
      return static_cast<double>(std::numeric_limits<T>::max());
    }
  });
}

}  // namespace

void OutputErrors::Sums::operator+=(const Sums& more) {
  differences += more.differences;
  references += more.references;
  estimates += more.estimates;
}

double OutputErrors::Sums::error() const {
  return differences == 0 ? 0 : std::sqrt(differences / references);
}

double OutputErrors::Sums::scale(const Allowance& allowance) const {
  return std::max(std::sqrt(references), allowance.to_scale * std::sqrt(estimates));
}

OutputErrors::OutputErrors(std::string name, const Array& found, double tolerance,
                           const Shape& blocks)
    : name_(std::move(name)),
      found_(found),
      tolerance_(holds_integers(found.dtype()) ? 0 : tolerance),
      count_(value_count(found)),
      row_length_(count_) {
  if (count_ == 0) return;
  if (!found.shape().empty()) row_length_ = count_ / found.size() * found.shape().back();
  cut_into_pieces(blocks);
  if (count_ / row_length_ >= kShortestPiece && row_length_ <= kMostParts)
    columns_.resize(row_length_);
}

void OutputErrors::cut_into_pieces(const Shape& blocks) {
  const std::int64_t shortest = std::max(kShortestPiece, count_ / kMostParts);
  if (blocks.empty() && row_length_ < shortest) {
    const std::int64_t length = kernels::ceil_div(shortest, row_length_) * row_length_;
    for (std::int64_t end = length; end + length <= count_; end += length) pieces_.push_back({end});
    pieces_.push_back({count_});
    return;
  }
  Shape lengths = blocks.empty() ? Shape{row_length_} : Shape();
  for (const std::int64_t block : blocks) lengths.push_back(block * (count_ / found_.size()));
  if (std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0}) != row_length_)
    throw std::logic_error("the blocks of " + name_ + " do not add up to its last axis");
  for (std::int64_t start = 0; start < count_;) {
    for (const std::int64_t length : lengths) {
      const std::int64_t parts = kernels::ceil_div(length, std::max(kLongestPiece, shortest));
      for (std::int64_t part = 1; part <= parts; ++part)
        pieces_.push_back({start + length * part / parts});
      start += length;
    }
  }
}

// Calls `visit(piece, begin, end)` for each piece's share of a stretch of values. Threads share the
// pieces of a long stretch.
template <class Visit>
void OutputErrors::for_each_piece(std::int64_t offset, std::int64_t count, const Visit& visit) {
  if (offset < 0 || offset + count > count_)
    throw std::logic_error("the reference goes beyond the end of " + name_);
  if (count == 0) return;
  const auto piece_at = [&](std::int64_t at) {
    return std::ranges::upper_bound(pieces_, at, {}, &Piece::end) - pieces_.begin();
  };
  share_range(piece_at(offset), piece_at(offset + count - 1) + 1, count, [&](std::int64_t i) {
    visit(pieces_[i], std::max(offset, i == 0 ? 0 : pieces_[i - 1].end),
          std::min(pieces_[i].end, offset + count));
  });
}

// Calls `visit(column, offset)` for each value of a stretch. Threads share the columns, in stripes.
template <class Visit>
void OutputErrors::for_each_in_columns(std::int64_t offset, std::int64_t count,
                                       const Visit& visit) {
  constexpr std::int64_t kStripe = 256;
  if (columns_.empty()) return;
  const std::int64_t width = std::min(count, row_length_);
  share_range(0, kernels::ceil_div(width, kStripe), count, [&](std::int64_t stripe) {
    const std::int64_t length = std::min(kStripe, width - stripe * kStripe);
    const std::int64_t first_column = (offset + stripe * kStripe) % row_length_;
    for (std::int64_t at = offset + stripe * kStripe; at < offset + count; at += row_length_) {
      std::int64_t column = first_column;
      for (std::int64_t i = at; i < std::min(at + length, offset + count); ++i) {
        visit(columns_[column], i);
        if (++column == row_length_) column = 0;
      }
    }
  });
}

void OutputErrors::compare(std::int64_t offset, std::span<const double> expected) {
  compared_ += std::ssize(expected);
  with_values(found_, [&](auto found) {
    const auto difference_at = [&](std::int64_t i) {
      const double difference = std::abs(static_cast<double>(found[i]) - expected[i - offset]);
      return difference < kNegligible ? 0 : difference;
    };
    for_each_piece(offset, std::ssize(expected), [&](Piece& piece, auto begin, auto end) {
      Piece own = piece;  // A copy stays in registers.
      for (std::int64_t i = begin; i < end; ++i) {
        const double right = expected[i - offset];
        const double difference = difference_at(i);
        if (!std::isfinite(difference)) {
          own.note_non_finite(i, static_cast<double>(found[i]), right);
          continue;
        }
        own.sums += {difference * difference, right * right};
        if (difference > own.furthest.badness) own.furthest = {difference, i, right};
        const double excess = difference - kOwnSizeMargin * tolerance_ * std::abs(right);
        if (excess > own.worst.badness) own.worst = {excess, i, right};
      }
      own.compared += end - begin;
      piece = own;
    });
    for_each_in_columns(offset, std::ssize(expected), [&](Column& column, std::int64_t i) {
      const double right = expected[i - offset];
      const double difference = difference_at(i);
      if (!std::isfinite(difference)) return;
      column.sums += {difference * difference, right * right};
      column.total += right;
    });
  });
}

void OutputErrors::Piece::note_non_finite(std::int64_t offset, double found, double expected) {
  if (found == expected) {
    has_right_infinities = true;
  } else if (!non_finite || offset < non_finite->offset) {
    non_finite = {0, offset, expected};
  }
}

void OutputErrors::allow(std::int64_t offset, std::span<const double> estimates) {
  estimated_ += std::ssize(estimates);
  const auto add_estimate = [&](Sums& sums, std::int64_t i) {
    const double square = estimates[i - offset] * estimates[i - offset];
    if (std::isfinite(square)) sums.estimates += square;
  };
  for_each_piece(offset, std::ssize(estimates), [&](Piece& piece, auto begin, auto end) {
    for (std::int64_t i = begin; i < end; ++i) add_estimate(piece.sums, i);
  });
  for_each_in_columns(offset, std::ssize(estimates),
                      [&](Column& column, std::int64_t i) { add_estimate(column.sums, i); });
}

std::vector<float> OutputErrors::local_scales() const {
  const auto rms = [](const Sums& sums, std::int64_t count) {
    return static_cast<float>(
        std::min<double>(std::sqrt(sums.references / static_cast<double>(count)),
                         std::numeric_limits<float>::max()));
  };
  std::vector<float> scales;
  scales.reserve(count_);
  for (const Piece& piece : pieces_) scales.resize(piece.end, rms(piece.sums, piece.compared));
  if (rows_are_alike()) return scales;
  std::vector<float> of_columns;
  of_columns.reserve(columns_.size());
  for (const Column& column : columns_)
    of_columns.push_back(rms(column.sums, count_ / row_length_));
  for (auto row = scales.begin(); !columns_.empty() && row != scales.end(); row += row_length_)
    std::transform(row, row + row_length_, of_columns.begin(), row, std::ranges::min);
  return scales;
}

OutputVerdict OutputErrors::judge(const Allowance& allowance) const {
  if (std::optional<OutputVerdict> verdict = judge_non_finite()) return *verdict;
  if (compared_ == 0) return {.fault = "the workload has no reference for " + name_, .error = NAN};

  Sums whole;
  for (const Piece& piece : pieces_) whole += piece.sums;
  OutputVerdict verdict{{}, !holds_integers(found_.dtype()), false, whole.error(), tolerance_};
  if (verdict.is_inexact && whole.estimates > 0) {
    // The reference and the estimates may cover different shares of the output.
    const double share = static_cast<double>(compared_) / static_cast<double>(estimated_);
    const double least_size = kNegligible * kNegligible;
    verdict.rounding = allowance.to_error *
                       std::sqrt(whole.estimates * share / std::max(whole.references, least_size));
    if (verdict.error > tolerance_ && verdict.rounding > allowance.widens_above) {
      verdict.error = std::sqrt(whole.differences / std::max(whole.references, least_size));
      verdict.tolerance = std::max(tolerance_, kRoundingMargin * verdict.rounding);
    }
  }
  if (const bool within = verdict.error <= verdict.tolerance; !within) {
    const auto distance = [](const Piece& piece) { return piece.furthest.badness; };
    const Element& furthest = std::ranges::max_element(pieces_, {}, distance)->furthest;
    verdict.fault = fmt::format("{} has error {}, above {}; {}", name_, format_error(verdict.error),
                                format_error(verdict.tolerance), describe(furthest));
  } else {
    verdict.fault = fault_in_parts(allowance);
  }
  return verdict;
}

std::optional<OutputVerdict> OutputErrors::judge_non_finite() const {
  const auto never_written = [&](std::int64_t offset) {
    return OutputVerdict{
        .fault = place(offset) + " is not finite: it overflowed, or was never written",
        .error = NAN};
  };
  const auto has_fault = [](const Piece& piece) { return piece.non_finite.has_value(); };
  if (const auto piece = std::ranges::find_if(pieces_, has_fault); piece != pieces_.end()) {
    const Element element = piece->non_finite.value_or(Element());
    const double right = element.expected;
    if (std::abs(right) <= largest_storable(found_)) return never_written(element.offset);
    if (std::isinf(right)) return {{.fault = describe(element), .error = NAN}};
    const std::string where = place(element.offset);
    return {{.fault = std::isnan(right) ? "the reference for " + where + " is NaN"
                                        : fmt::format("{} should be {:.6g}, which overflows {}",
                                                      where, right, name_of(found_.dtype())),
             .lacks_answer = true,
             .error = NAN}};
  }
  if (compared_ >= count_) return std::nullopt;
  const std::optional<std::int64_t> first =
      first_non_finite(found_, std::ranges::any_of(pieces_, &Piece::has_right_infinities));
  return first ? std::optional(never_written(*first)) : std::nullopt;
}

std::string OutputErrors::fault_in_parts(const Allowance& allowance) const {
  const double allowed = kPartMargin * tolerance_;
  const auto is_wrong = [&](const Sums& sums) {
    return std::sqrt(sums.differences) > allowed * sums.scale(allowance);
  };
  const auto account = [&](const std::string& part, const Sums& sums) {
    return fmt::format("{} has error {} for its own size, above {}", part,
                       format_error(sums.error()), format_error(allowed));
  };
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    const Piece& piece = pieces_[i];
    if (piece.compared == 0) continue;
    const double rms = piece.sums.scale(allowance) / std::sqrt(static_cast<double>(piece.compared));
    if (is_wrong(piece.sums)) {
      const std::string part = fmt::format(
          "the part from {} to {}", place(i == 0 ? 0 : pieces_[i - 1].end), place(piece.end - 1));
      return account(part, piece.sums) + "; " + describe(piece.worst);
    }
    if (piece.worst.badness > kElementMargin * tolerance_ * rms) {
      return fmt::format("{}, while its row may be off by only {}", describe(piece.worst),
                         format_error(kElementMargin * tolerance_ * rms));
    }
  }
  const auto wrong = std::ranges::find_if(columns_, is_wrong, &Column::sums);
  if (wrong == columns_.end() || rows_are_alike()) return "";
  return account("the column that starts at " + place(wrong - columns_.begin()), wrong->sums);
}

// If the rows are nearly copies of each other, a column is in effect one value. That may be tiny by
// chance, while its error is as large as any other's, so its own size is no measure for it.
bool OutputErrors::rows_are_alike() const {
  const double rows = static_cast<double>(compared_) / static_cast<double>(row_length_);
  double common = 0;
  double all = 0;
  for (const Column& column : columns_) {
    common += column.total * column.total / rows;
    all += column.sums.references;
  }
  return common > kMostCommonShare * all;
}

std::string OutputErrors::place(std::int64_t offset) const {
  return name_ + to_string(coordinates(offset / (count_ / found_.size()), found_.shape()));
}

std::string OutputErrors::describe(const Element& element) const {
  return fmt::format("{} is {:.7g} and should be {:.7g}", place(element.offset),
                     value_at(found_, element.offset), element.expected);
}

}  // namespace bench::harness
