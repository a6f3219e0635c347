// Which of many figures that should be equal stand out from the rest.
#pragma once

#include <cstddef>
#include <vector>

namespace bench::analysis {

struct Deviation {
  double ratio = 1;  ///< Over the median of all the figures.
  bool is_beyond_tolerance = false;
  bool is_beyond_noise = false;

  [[nodiscard]] bool is_outlier() const { return is_beyond_tolerance && is_beyond_noise; }
};

struct Deviations {
  double median = 0;
  double scatter =
      0;  ///< The standard deviation, as a share, without the figures that lie far out.
  std::vector<Deviation> each;
};

/// `figures` must be above zero, and there must be some. `tests` is the number of figures that are
/// judged in all, here and elsewhere, since each is another chance of a false alarm.
Deviations find_deviations(const std::vector<double>& figures, double tolerance, std::size_t tests);

}  // namespace bench::analysis
