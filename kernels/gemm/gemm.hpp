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

  /// Whether all the matrices that a plan is run on start at multiples of 16 bytes.
  bool aligned = true;

  /// An operand that is the same in every run, which a plan may therefore prepare when it is made.
  bool constant_a = false;
  bool constant_b = false;

  /// The distance between the rows of each operand, as it is stored.
  [[nodiscard]] std::int64_t lda() const { return transposed_a ? m : k; }
  [[nodiscard]] std::int64_t ldb() const { return transposed_b ? k : n; }
};

/// What the operands are turned into before they are multiplied, from the most accurate to the
/// least. `split` is a pair of float16 values. Sums are float32 in all of them.
enum class Arithmetic { fp32, split, tf32, bf16 };

/// The working memory of a product's plans. What is `shared` need only last through a run.
struct GemmMemory {
  std::int64_t shared_bytes = 0;
  std::int64_t own_bytes = 0;
};

struct GemmWorkspace {
  void* shared;
  void* own = nullptr;
};

/// One way to do a given product. Which is fastest depends on the shape and the machine.
struct GemmPlan {
  std::string name;
  Arithmetic arithmetic;

  /// Takes the product that it was made for, or one that differs only in where its matrices are.
  std::function<void(const Gemm&)> run;
};

using GemmPlans = std::vector<GemmPlan>;

}  // namespace bench::kernels
