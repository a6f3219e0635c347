#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "kernels/common/integer.hpp"

namespace bench::kernels::cpu {

/// Returns how many of `threads` are worth using for `work`, given that each thread should get at
/// least `least_per_thread` of it.
inline int threads_for(double work, double least_per_thread, int threads) {
  return static_cast<int>(std::clamp<double>(work / least_per_thread, 1, threads));
}

/// Returns the OpenMP team size for a parallel region that needs `threads`. GCC's OpenMP destroys
/// the threads that a region does not use, and creates them again for the next larger region, which
/// takes longer than many of our kernels. So the team grows at once, but shrinks only after it has
/// been too large for `kPatience` regions in a row. Spare threads are kept only within OpenMP's
/// default, since a case with fewer threads than the last also has fewer CPUs.
inline int team_for(int threads) {
  constexpr int kPatience = 512;
  thread_local int team = 0;
  thread_local int too_large_for = 0;
  if (threads >= team || ++too_large_for == kPatience) {
    team = threads;
    too_large_for = 0;
  }
  return std::max(threads, std::min(team, omp_get_max_threads()));
}

/// Calls `body(part)` for each part on a thread of its own. A single part runs on the calling
/// thread, with no parallel region.
template <class Body>
void parallel(int parts, const Body& body) {
  if (parts == 1) return body(0);
#pragma omp parallel for num_threads(team_for(parts)) schedule(static, 1)
  for (int part = 0; part < parts; ++part) body(part);
}

/// Calls `body(task)` for each task, on whichever thread is free next.
template <class Body>
void share_out(std::int64_t tasks, int threads, const Body& body) {
  std::atomic<std::int64_t> taken = 0;
  parallel(threads, [&](int /*thread*/) {
    for (std::int64_t task = taken++; task < tasks; task = taken++) body(task);
  });
}

struct Range {
  std::int64_t begin;
  std::int64_t end;

  [[nodiscard]] std::int64_t length() const { return end - begin; }

  /// These cut the range into pieces of `size`, of which the last may be shorter. `pieces` counts
  /// them, and `piece` returns one.
  [[nodiscard]] std::int64_t pieces(std::int64_t size) const { return ceil_div(length(), size); }
  [[nodiscard]] Range piece(std::int64_t size, std::int64_t index) const {
    return {begin + index * size, std::min(end, begin + (index + 1) * size)};
  }
};

/// Divides [0, `count`) into `parts` nearly equal ranges that start at multiples of `grain`, and
/// returns the one numbered `part`.
inline Range share(std::int64_t count, std::int64_t grain, std::int64_t part, std::int64_t parts) {
  const std::int64_t grains = ceil_div(count, grain);
  return {std::min(count, grains * part / parts * grain),
          std::min(count, grains * (part + 1) / parts * grain)};
}

/// The parallel loop of the baseline kernels: calls `body(i)` for every i below `count`.
struct EachOnThreads {
  int threads;

  template <class Body>
  void operator()(std::int64_t count, const Body& body) const {
    parallel(threads, [&](int part) {
      const Range own = share(count, 1, part, threads);
      for (std::int64_t i = own.begin; i < own.end; ++i) body(i);
    });
  }
};

}  // namespace bench::kernels::cpu
