// The CPU kernels for the passes between the matrix products: elementwise sums, row sums and the
// final Gv. passes.hpp gives the maths, and all the matrices are dense and row-major. Memory
// bandwidth bounds the speed, so plain loops over one row at a time are enough: the row stays in
// the L1 cache while each term is added to it.
#include <algorithm>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/curvature/cpu.hpp"

namespace bench::kernels::cpu {
namespace {

constexpr double kLeastValuesPerThread = 1 << 15;
constexpr std::int64_t kStretchFloats = 1024;

void add_scaled(float factor, const float* from, std::int64_t count, float* to) {
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) to[i] += factor * from[i];
}

float dot(const float* a, const float* b, std::int64_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
  for (std::int64_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

void combine_row(const Combine& job, std::int64_t row) {
  const std::int64_t first = row * job.columns;
  float* c = job.c + first;
  if (job.addends[0] != job.c) std::fill_n(c, job.columns, 0);
  for (const float* addend : job.addends) {
    if (addend != nullptr && addend != job.c) add_scaled(1, addend + first, job.columns, c);
  }
  for (const Combine::Outer& outer : job.outers) {
    if (outer.row != nullptr)
      add_scaled(outer.column != nullptr ? outer.column[row] : 1, outer.row, job.columns, c);
  }
  for (const Combine::Dot& term : job.dots) {
    if (term.matrix != nullptr) *c += dot(term.matrix + row * term.depth, term.vector, term.depth);
  }
  if (job.gate == Gate::none) return;
  const Gate gate = job.gate;
  for (std::int64_t j = 0; j < job.columns; ++j) c[j] = gated(c[j], gate, job.gates[first + j]);
}

void combine(const std::vector<Combine>& jobs, int threads) {
  double values = 0;
  for (const Combine& job : jobs)
    values += static_cast<double>(job.rows * (job.columns + job.dots[0].depth));
  EachOnThreads{threads_for(values, kLeastValuesPerThread, threads)}(
      jobs.front().rows, [&](std::int64_t row) {
        for (const Combine& job : jobs) combine_row(job, row);
      });
}

// Calls `body(job, piece)` for each of the `pieces(job)` pieces of every job, in parallel. `values`
// is the total amount of work, which decides how many threads are used.
template <class Job, class Pieces, class Body>
void share_pieces(const std::vector<Job>& jobs, double values, int threads, const Pieces& pieces,
                  const Body& body) {
  const int parts = threads_for(values, kLeastValuesPerThread, threads);
  parallel(parts, [&](int part) {
    for (const Job& job : jobs) {
      const Range own = share(pieces(job), 1, part, parts);
      for (std::int64_t piece = own.begin; piece < own.end; ++piece) body(job, piece);
    }
  });
}

void sum_rows(const std::vector<RowSum>& jobs, int threads) {
  double values = 0;
  for (const RowSum& job : jobs) values += static_cast<double>(job.rows * job.columns);
  share_pieces(
      jobs, values, threads, [](const RowSum& job) { return job.slices; },
      [](const RowSum& job, std::int64_t slice) {
        float* sums = job.partials + slice * job.columns;
        std::fill_n(sums, job.columns, 0);
        const Range rows = share(job.rows, 1, slice, job.slices);
        for (std::int64_t row = rows.begin; row < rows.end; ++row) {
          add_scaled(job.weights != nullptr ? job.weights[row] : 1, job.matrix + row * job.columns,
                     job.columns, sums);
        }
      });
}

void finish(const Curvature& product, const std::vector<Segment>& segments, int threads) {
  double values = 0;
  for (const Segment& segment : segments)
    values += static_cast<double>((segment.count + 1) * segment.length);
  share_pieces(
      segments, values, threads,
      [](const Segment& segment) { return ceil_div(segment.length, kStretchFloats); },
      [&](const Segment& segment, std::int64_t piece) {
        const Range some = Range{0, segment.length}.piece(kStretchFloats, piece);
        float* gv = product.gv + segment.offset + some.begin;
        std::fill_n(gv, some.length(), 0);
        for (std::int64_t i = 0; i < segment.count; ++i) {
          add_scaled(product.scale, segment.partials + i * segment.length + some.begin,
                     some.length(), gv);
        }
        add_scaled(product.damping, product.v + segment.offset + some.begin, some.length(), gv);
      });
}

}  // namespace

CurvaturePasses curvature_passes(int threads) {
  return {[=](const std::vector<Combine>& jobs) { combine(jobs, threads); },
          {},
          [=](const std::vector<RowSum>& jobs) { sum_rows(jobs, threads); },
          [=](const Curvature& product, const std::vector<Segment>& segments) {
            finish(product, segments, threads);
          }};
}

}  // namespace bench::kernels::cpu
