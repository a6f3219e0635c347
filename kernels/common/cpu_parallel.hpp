#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "kernels/common/integer.hpp"

namespace bench::kernels::cpu {

/// How many of `threads` are worth waking for `work`, if each should get `least_per_thread` of it.
inline int threads_for(double work, double least_per_thread, int threads) {
  return static_cast<int>(std::clamp<double>(work / least_per_thread, 1, threads));
}

/// The size of the team for a region that needs `threads`. GCC's OpenMP ends the threads that a
/// region leaves out and starts new ones for the next, which takes longer than many a kernel. So
/// the team shrinks only once it has long been too large.
inline int team_for(int threads) {
  constexpr int kPatience = 512;
  thread_local int team = 0;
  thread_local int too_large_for = 0;
  if (threads >= team || ++too_large_for == kPatience) {
    team = threads;
    too_large_for = 0;
  }
  return team;
}

/// Calls `body(part)` for each part on a thread of its own, or just calls it if there is one part.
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

  /// The range cut into pieces of `size`, of which the last may be shorter.
  [[nodiscard]] std::int64_t pieces(std::int64_t size) const { return ceil_div(length(), size); }
  [[nodiscard]] Range piece(std::int64_t size, std::int64_t index) const {
    return {begin + index * size, std::min(end, begin + (index + 1) * size)};
  }
};

/// The `part`th of `parts` nearly equal shares of [0, `count`), cut at multiples of `grain`.
inline Range share(std::int64_t count, std::int64_t grain, std::int64_t part, std::int64_t parts) {
  const std::int64_t grains = ceil_div(count, grain);
  return {std::min(count, grains * part / parts * grain),
          std::min(count, grains * (part + 1) / parts * grain)};
}

/// A baseline's pass: calls `body(i)` for every i below `count`.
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
