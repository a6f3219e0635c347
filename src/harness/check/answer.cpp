#include "harness/check/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/check/values.hpp"
#include "text/units.hpp"

namespace bench::harness {
namespace {

// The RMS of the relative change that `nudge` makes to a value.
constexpr double kNudge = 1.7e-7;

// A float64 has this many more bits of mantissa than a float32.
constexpr int kFurtherBits = 29;

// Flips the last two bits of a float32, or the bits of the same weight in a float64. Doing it again
// restores the value. Round values, such as 0, 3 and infinity, are exact and so are left alone.
template <class T>
void nudge(std::span<T> values, const Random& random) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr int kShift = sizeof(T) == 4 ? 0 : kFurtherBits;
  constexpr Bits kZeroIfRound = Bits{0xFFC} << kShift;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const auto bits = std::bit_cast<Bits>(values[i]);
    if ((bits & kZeroIfRound) == 0) continue;
    values[i] = std::bit_cast<T>(bits ^ static_cast<Bits>((1 + random.bits(i) % 3) << kShift));
  }
}

// The inputs are nudged for as long as one of these lives.
class Nudged {
 public:
  explicit Nudged(Arrays& inputs) : inputs_(inputs) { flip(); }
  ~Nudged() { flip(); }  // NOLINT(bugprone-exception-escape): the same call has just succeeded.
  Nudged(const Nudged&) = delete;
  Nudged& operator=(const Nudged&) = delete;

 private:
  void flip() {
    for (auto& [name, array] : inputs_) {
      const Random random(0, name);
      with_real_values(array, [&]<class T>(std::span<T> values) {
        if constexpr (!kIsHalfFloat<T>) nudge(values, random);  // They have no bits of that weight.
      });
    }
  }

  Arrays& inputs_;
};

// Takes the reference twice. The first is kept, and how far the second is from it is allowed.
class ReferenceChange final : public Verifier {
 public:
  explicit ReferenceChange(Checker& checker) : checker_(checker) {}

  [[nodiscard]] const Array& input(std::string_view name) const override {
    return checker_.input(name);
  }
  [[nodiscard]] const Array& output(std::string_view name) const override {
    return checker_.output(name);
  }

  void expect(std::string_view name, std::int64_t offset, std::span<const double> values) override {
    std::vector<double>& first = first_[std::string(name)];
    first.resize(value_count(output(name)), NAN);
    if (!is_second) {
      std::ranges::copy(values, first.begin() + offset);
      return;
    }
    std::vector<double> changes(values.begin(), values.end());
    for (std::size_t i = 0; i < changes.size(); ++i) changes[i] -= first[offset + i];
    checker_.allow(name, offset, changes);
  }

  bool is_second = false;

 private:
  Checker& checker_;
  std::map<std::string, std::vector<double>> first_;
};

bool has_single_precision(const Problem& problem) {
  return std::ranges::any_of(problem.arrays, [](const ArraySpec& array) {
    return array.dtype == DType::float32 || array.dtype == DType::complex64;
  });
}

// A stable algorithm gives the exact answer for inputs that differ in their last bits. So its error
// is about what such a difference does to the reference.
Allowance allow_for_conditioning(const Workload& workload, const Case& task, Arrays& inputs,
                                 const Standard& standard, Checker& checker) {
  ReferenceChange change(checker);
  workload.verify(task, change);
  const Nudged nudged(inputs);
  change.is_second = true;
  workload.verify(task, change);
  const Problem problem = workload.problem(task);
  return {.to_scale = 1 / kNudge,
          .to_error =
              std::ldexp(1, has_single_precision(problem) ? problem.dropped_bits : -kFurtherBits),
          .widens_above = standard.given_inputs ? 0 : HUGE_VAL};
}

}  // namespace

Verdict judge_answer(const Workload& workload, const Case& task, Arrays& inputs,
                     const Outputs& outputs, const Standard& standard) {
  Checker checker(inputs, outputs, standard, workload.problem(task).arrays);
  workload.verify(task, checker);
  Verdict verdict = checker.judge();
  if (verdict.check.passed) return verdict;
  if (std::optional<std::string> overflow = workload.find_overflow(task, inputs)) {
    verdict.reason = std::move(*overflow);
    verdict.lacks_answer = true;
    return verdict;
  }
  if (!verdict.is_inexact || standard.tolerance <= 0) return verdict;

  // The workload's own inputs are held to its own tolerance, unless plain arithmetic misses it too.
  if (workload.estimate_rounding(task, checker)) {
    verdict = checker.judge([&](double tolerance) {
      return Allowance{tolerance > 0 ? 1 / tolerance : 0, 1, standard.given_inputs ? 0 : tolerance};
    });
  } else {
    const Allowance allowance = allow_for_conditioning(workload, task, inputs, standard, checker);
    verdict = checker.judge([&](double /*tolerance*/) { return allowance; });
  }
  if (verdict.check.passed || !verdict.is_inexact) return verdict;
  const double error = verdict.check.error.value_or(HUGE_VAL);
  const bool is_near =
      error > verdict.check.tolerance && error <= kRoundingMargin * verdict.rounding;
  verdict.reason += fmt::format("; rounding {} explain this, as it causes an error of about {}",
                                is_near ? "could" : "does not", format_error(verdict.rounding));
  return verdict;
}

}  // namespace bench::harness
