// Cuts a matrix into blocks, and shares the blocks among threads.
#pragma once

#include <atomic>
#include <vector>

#include "kernels/common/cpu_parallel.hpp"

namespace bench::kernels::cpu {

/// Calls `body(task, thread)` for each task. A thread starts with the same run of neighbouring
/// tasks every time, whose data may still be in its cache. It then helps the others, so that a slow
/// or shared core does not delay the result.
template <class Body>
void share_nearby(std::int64_t tasks, int threads, const Body& body) {
  if (tasks <= threads) return parallel(static_cast<int>(tasks), [&](int i) { body(i, i); });
  struct alignas(64) Queue {
    std::atomic<std::int64_t> taken{0};
  };
  std::vector<Queue> queues(threads);
  parallel(threads, [&](int thread) {
    for (int i = 0; i < threads; ++i) {
      const int owner = (thread + i) % threads;
      const Range run = share(tasks, 1, owner, threads);
      std::atomic<std::int64_t>& taken = queues[owner].taken;
      while (taken.load(std::memory_order_relaxed) < run.length()) {
        if (const std::int64_t task = run.begin + taken++; task < run.end) body(task, thread);
      }
    }
  });
}

/// One side of a matrix, cut into nearly equal parts that start at multiples of `grain`.
struct Cut {
  std::int64_t count;
  std::int64_t grain;
  std::int64_t parts = 1;

  [[nodiscard]] std::int64_t grains() const { return ceil_div(count, grain); }
  [[nodiscard]] std::int64_t longest() const { return ceil_div(grains(), parts) * grain; }
  [[nodiscard]] Range part(std::int64_t index) const { return share(count, grain, index, parts); }

  /// Multiplies the parts until none is longer than `most`, which is a multiple of `grain`.
  void limit(std::int64_t most) { parts = std::min(grains(), parts * ceil_div(longest(), most)); }
};

/// The blocks of a product's result, numbered column by column.
struct Grid {
  Cut rows;
  Cut columns;

  [[nodiscard]] std::int64_t blocks() const { return rows.parts * columns.parts; }
  [[nodiscard]] Range rows_of(std::int64_t block) const { return rows.part(block % rows.parts); }
  [[nodiscard]] Range columns_of(std::int64_t block) const {
    return columns.part(block / rows.parts);
  }

  /// Gives each thread at most one block, of the shape that takes least time. Besides computing its
  /// elements, a block fetches an operand for each of its rows and columns. The two costs say how
  /// many elements take as long as that.
  void divide_among(int threads, std::int64_t row_cost, std::int64_t column_cost) {
    const auto time_of = [&](const Grid& grid) {
      const auto height = static_cast<double>(grid.rows.longest());
      const auto width = static_cast<double>(grid.columns.longest());
      return height * (width + static_cast<double>(row_cost)) +
             width * static_cast<double>(column_cost);
    };
    Grid tried = *this;
    for (std::int64_t down = std::min<std::int64_t>(threads, rows.grains()); down > 0; --down) {
      tried.rows.parts = down;
      tried.columns.parts = std::min(threads / down, columns.grains());
      if (time_of(tried) < time_of(*this)) *this = tried;
    }
  }
};

}  // namespace bench::kernels::cpu
