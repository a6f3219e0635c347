#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernels/common/element.hpp"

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
/// least. `split` is a pair of 16-bit values. Sums are float32 in all but the first.
enum class Arithmetic { fp64, fp32, split, tf32, fp16, bf16 };

/// How many of float32's 24 bits the operands lose. `split` is held to float32's accuracy.
constexpr int dropped_bits(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::bf16) return 16;
  return arithmetic >= Arithmetic::tf32 ? 13 : 0;
}

/// The arithmetic that multiplies values as they are stored.
constexpr Arithmetic arithmetic_of(Element element) {
  if (element == Element::float64) return Arithmetic::fp64;
  if (element == Element::float32) return Arithmetic::fp32;
  return element == Element::float16 ? Arithmetic::fp16 : Arithmetic::bf16;
}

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

/// A product whose three matrices hold any one type of element.
struct TypedGemm {
  Element element;
  Gemm shape;  ///< Its own addresses are not used.
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
};

/// One way to compute such a product, at the addresses that it was made for.
struct TypedPlan {
  std::string name;
  Arithmetic arithmetic;
  std::function<void()> run;
};

using TypedPlans = std::vector<TypedPlan>;

}  // namespace bench::kernels
