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

  /// Marks an operand that is the same in every run, so that a plan may prepare it in advance.
  bool constant_a = false;
  bool constant_b = false;

  /// The row stride of each operand as it is stored, in floats.
  [[nodiscard]] std::int64_t lda() const { return transposed_a ? m : k; }
  [[nodiscard]] std::int64_t ldb() const { return transposed_b ? k : n; }
};

/// What the operands are turned into before they are multiplied, from the most accurate to the
/// least. `split` is a pair of float16 values. Sums are float32 in all of them.
enum class Arithmetic { fp32, split, tf32, bf16 };

/// The sizes of the workspace that a product's plans need. Other products may overwrite the
/// `reusable` part between runs, whereas the `own` part must keep its contents.
struct GemmMemory {
  std::int64_t reusable_bytes = 0;
  std::int64_t own_bytes = 0;
};

struct GemmWorkspace {
  void* reusable;
  void* own = nullptr;
};

/// One way to compute a given product. Which plan is fastest depends on the shape and the machine.
struct GemmPlan {
  std::string name;
  Arithmetic arithmetic;

  /// The argument must be the product that the plan was made for, except that the addresses of its
  /// matrices may differ.
  std::function<void(const Gemm&)> run;

  /// If the plan has prepared a constant operand in advance, this does so again.
  std::function<void()> prepare_constants{};
};

using GemmPlans = std::vector<GemmPlan>;

}  // namespace bench::kernels
