#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/array.hpp"

namespace bench::harness {

/// A kernel's error may be this many times the estimate of rounding, because another order of the
/// same operations rounds differently.
inline constexpr double kRoundingMargin = 4;

/// How the numbers given to `OutputErrors::allow` are to be read.
struct Allowance {
  /// Times such a number, the scale by which a part of the output may be judged in place of the
  /// size of its values.
  double to_scale = 0;

  /// Times such a number, the error that rounding causes.
  double to_error = 0;

  /// The tolerance of the whole is widened if rounding causes a relative error above this.
  double widens_above = 0;
};

/// What the comparison of one output found.
struct OutputVerdict {
  std::string fault;     ///< What is wrong and where. Empty if nothing is.
  bool is_inexact{};     ///< The fault is a matter of degree, so rounding might explain it.
  bool lacks_answer{};   ///< The right answer is NaN, or too large for the output's type.
  double error = 0;      ///< Of the whole, relative to the reference.
  double tolerance = 0;  ///< What the whole was allowed.
  double rounding = 0;   ///< The relative error that rounding was estimated to cause.
};

/// The differences between one output and its reference, summed over the whole and over its parts.
/// The reference is never held, so this needs little memory however large the output is.
class OutputErrors {
 public:
  /// `found` must outlive this. `blocks` is as in `ArraySpec`.
  OutputErrors(std::string name, const Array& found, double tolerance, const Shape& blocks = {});

  /// Takes the right values from position `offset` on.
  void compare(std::int64_t offset, std::span<const double> expected);

  /// Takes estimates of how far rounding moves the values from position `offset` on.
  void allow(std::int64_t offset, std::span<const double> estimates);

  [[nodiscard]] double tolerance() const { return tolerance_; }
  [[nodiscard]] std::int64_t compared() const { return compared_; }

  /// For each value, the smaller of two RMS sizes of the reference: in the value's row or block,
  /// and in its column if columns are judged. Call it once all of the reference has been compared.
  [[nodiscard]] std::vector<float> local_scales() const;

  /// Judges the whole and each row, block, column and element.
  [[nodiscard]] OutputVerdict judge(const Allowance& allowance = {}) const;

 private:
  struct Sums {
    double differences = 0;  // Each of these three is a sum of squares.
    double references = 0;
    double estimates = 0;

    void operator+=(const Sums& more);
    [[nodiscard]] double error() const;
    [[nodiscard]] double scale(const Allowance& allowance) const;
  };

  struct Element {
    double badness = 0;
    std::int64_t offset = 0;
    double expected = 0;
  };

  // Neighbouring values that are judged together: a row, a stretch of a long one, or a few short
  // ones.
  struct Piece {
    std::int64_t end = 0;
    std::int64_t compared = 0;
    Sums sums{};
    Element furthest{};                   // By its error.
    Element worst{};                      // By how far its error exceeds what its own size allows.
    std::optional<Element> non_finite{};  // The first that is not an infinity on both sides.
    bool has_right_infinities = false;

    void note_non_finite(std::int64_t offset, double found, double expected);
  };

  struct Column {
    Sums sums{};
    double total = 0;  // Of its reference values.
  };

  void cut_into_pieces(const Shape& blocks);
  template <class Visit>
  void for_each_piece(std::int64_t offset, std::int64_t count, const Visit& visit);
  template <class Visit>
  void for_each_in_columns(std::int64_t offset, std::int64_t count, const Visit& visit);

  [[nodiscard]] std::optional<OutputVerdict> judge_non_finite() const;
  [[nodiscard]] std::string fault_in_parts(const Allowance& allowance) const;
  [[nodiscard]] bool rows_are_alike() const;
  [[nodiscard]] std::string place(std::int64_t offset) const;
  [[nodiscard]] std::string describe(const Element& element) const;

  std::string name_;
  const Array& found_;
  double tolerance_;
  std::int64_t count_;
  std::int64_t row_length_;
  std::int64_t compared_ = 0;
  std::int64_t estimated_ = 0;
  std::vector<Piece> pieces_;
  std::vector<Column> columns_;  // Empty if there are too few rows to judge them.
};

}  // namespace bench::harness
