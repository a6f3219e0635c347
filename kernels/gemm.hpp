#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench::kernels {

/// c[m,n] = a[m,k] * b[k,n], row-major and dense. A transposed operand is stored as [k,m] or [n,k].
struct Gemm {
  const float* a;
  const float* b;
  float* c;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  bool transposed_a;
  bool transposed_b;

  /// The distance between the rows of each operand, as it is stored.
  [[nodiscard]] std::int64_t lda() const { return transposed_a ? m : k; }
  [[nodiscard]] std::int64_t ldb() const { return transposed_b ? k : n; }
};

/// What the operands are rounded to before they are multiplied. Sums are float32 in all of them.
enum class Arithmetic { fp32, tf32, bf16 };

/// One way to do a given product. Which is fastest depends on the shape and the machine.
struct GemmPlan {
  std::string name;
  Arithmetic arithmetic;
  std::function<void()> run;
};

using GemmPlans = std::vector<GemmPlan>;

}  // namespace bench::kernels
