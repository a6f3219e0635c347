// Whether a difference between two measurements of a case is real, and large enough to matter.
#pragma once

#include <vector>

#include "model/comparison.hpp"

namespace bench::analysis {

/// Times scatter in proportion to their size, so changes are judged on their logarithms.
std::vector<double> logarithms(std::vector<double> values);

/// For measurements made at different times: Welch's test on the logarithms of their rounds.
Change independent_change(const Statistics& before, const Statistics& after);

/// For rounds made in pairs, which met the same disturbances: the median of the pairs' ratios, and
/// the sign test. That assumes nothing of the noise, whose tails are heavy on a shared machine.
Change paired_change(const std::vector<double>& before, const std::vector<double>& after);

/// Slower, faster, same or inconclusive, for one of `cases` that are judged together.
Verdict judge(const Change& change, double tolerance, std::size_t cases);

/// Whether more rounds would hardly change the verdict. This asks for more than `judge` does,
/// because each look is another chance to be misled.
bool is_clear(const Change& change, double tolerance, std::size_t cases);

}  // namespace bench::analysis
