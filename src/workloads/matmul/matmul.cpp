#include "workloads/matmul/matmul.hpp"

#include <algorithm>

#include "kernels/cpu/gemm.hpp"
#include "kernels/cuda/gemm.hpp"
#include "model/names.hpp"
#include "platform/cuda.hpp"
#include "workloads/common.hpp"
#include "workloads/matmul/reference.hpp"

template <>
inline constexpr std::array bench::kNames<bench::kernels::Arithmetic>{"fp32", "tf32", "bf16"};

namespace bench::workloads {
namespace {

using kernels::Arithmetic;
using kernels::Gemm;

// A product with a thinner result is bound by memory, and less precision would not speed it up.
constexpr std::int64_t kNarrowestReduced = 16;

Gemm shape_of(const Params& params) {
  const std::string& transpose = params.text("transpose");
  return {nullptr,
          nullptr,
          nullptr,
          params.integer("m"),
          params.integer("n"),
          params.integer("k"),
          transpose[0] == 't',
          transpose[1] == 't'};
}

Arithmetic allowed_arithmetic(const Params& params) {
  if (std::min(params.integer("m"), params.integer("n")) < kNarrowestReduced) {
    return Arithmetic::fp32;
  }
  return from_name<Arithmetic>(params.text("precision"));
}

double tolerance(const Params& params) {
  switch (from_name<Arithmetic>(params.text("precision"))) {
    case Arithmetic::bf16: return 1e-2;
    case Arithmetic::tf32: return 1e-3;
    default: return 1e-5;
  }
}

std::int64_t workspace_bytes(const Case& task, const Gemm& gemm) {
  if (task.impl != Impl::tuned) return 0;
  const Arithmetic allowed = allowed_arithmetic(task.params);
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda)
      return kernels::cuda::cublas_workspace_bytes(gemm, allowed);
  }
  const std::int64_t copies =
      allowed == Arithmetic::bf16 ? product({gemm.m + gemm.n, gemm.k, 2}) : 0;
  return sum({kernels::cpu::packed_workspace_bytes(gemm), copies});
}

const float* operand(Context& context, const char* name, bool stored_transposed) {
  if (!stored_transposed) return context.input<float>(name);
  return context.store<float>(transposed(context.host(name)));
}

kernels::GemmPlans either(kernels::GemmPlans first, const kernels::GemmPlans& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

kernels::GemmPlans plans_for(const Case& task, const Gemm& gemm, Context& context) {
  const Arithmetic allowed = allowed_arithmetic(task.params);
  if constexpr (platform::kHasCuda) {
    if (void* stream = context.stream(); task.device == DeviceKind::cuda) {
      if (task.impl == Impl::baseline) {
        return {{"tiled", Arithmetic::fp32, [=] { kernels::cuda::gemm_baseline(gemm, stream); }}};
      }
      void* workspace = context.scratch<std::byte>(workspace_bytes(task, gemm));
      return either(kernels::cuda::cublas_gemm_plans(gemm, allowed, workspace, stream),
                    kernels::cuda::blocked_gemm_plans(gemm, stream));
    }
  }
  const int threads = context.threads();
  if (task.impl == Impl::baseline) {
    return {{"tiled", Arithmetic::fp32, [=] { kernels::cpu::gemm_baseline(gemm, threads); }}};
  }
  void* workspace = context.scratch<std::byte>(kernels::cpu::packed_workspace_bytes(gemm));
  return either(kernels::cpu::packed_gemm_plans(gemm, workspace, threads),
                kernels::cpu::onednn_gemm_plans(gemm, allowed));
}

}  // namespace

Description Matmul::describe() const {
  Parameter size = extent("size", "1024", "Sets each of --m, --n and --k that is not given");
  size.sets = {"m", "n", "k"};
  return complete("matmul", "Dense matrix product: c = a * b",
                  {size,
                   extent("m", "", "Rows of a and c"),
                   extent("n", "", "Columns of b and c"),
                   extent("k", "", "Columns of a and rows of b"),
                   {.name = "transpose",
                    .kind = Parameter::Kind::choice,
                    .default_value = "nn",
                    .choices = {"nn", "nt", "tn", "tt"},
                    .help = "Which of a and b are stored transposed",
                    .variant = true},
                   {.name = "precision",
                    .kind = Parameter::Kind::choice,
                    .default_value = "fp32",
                    .choices = names_of<Arithmetic>(),
                    .help = "The least accuracy allowed",
                    .variant = true}});
}

void Matmul::adopt(const InputShapes& file, Params& params) const {
  const Shape a = file.shape("a", 2);
  params.set("m", a[0]);
  params.set("k", a[1]);
  params.set("n", file.shape("b", 2)[1]);
}

Problem Matmul::problem(const Case& task) const {
  const Gemm gemm = shape_of(task.params);
  const bool reference = task.impl == Impl::reference;
  const Shape a{gemm.m, gemm.k};
  const Shape b{gemm.k, gemm.n};
  const Shape c{gemm.m, gemm.n};
  const bool derive_a = gemm.transposed_a && !reference;
  const bool derive_b = gemm.transposed_b && !reference;

  Problem problem;
  problem.arrays = {{"a", DType::float32, a, derive_a ? Role::source : Role::input},
                    {"b", DType::float32, b, derive_b ? Role::source : Role::input},
                    {"c", reference ? DType::float64 : DType::float32, c, Role::output}};
  problem.work.flops = 2 * static_cast<double>(product(c)) * static_cast<double>(gemm.k);
  problem.work.bytes =
      sizeof(float) * static_cast<double>(sum({product(a), product(b), product(c)}));
  problem.tolerance = tolerance(task.params);

  const std::int64_t derived_bytes = sum(
      {derive_a ? byte_count(DType::float32, a) : 0, derive_b ? byte_count(DType::float32, b) : 0});
  problem.scratch_bytes = sum({derived_bytes, workspace_bytes(task, gemm)});
  problem.host_scratch_bytes = task.device == DeviceKind::cpu ? 0 : derived_bytes;
  return problem;
}

// Signed operands make the sharpest check. But a result of just a few elements can then cancel to
// nearly nothing by chance, and so fail a right kernel on its relative error.
void Matmul::generate(const Case& task, const std::string& /*name*/, const Random& random,
                      Array& array) const {
  const bool few = task.params.integer("m") * task.params.integer("n") < 4;
  random.fill(array, few ? 0 : -1, 1);
}

Kernel Matmul::prepare(const Case& task, Context& context) const {
  if (task.impl == Impl::reference) {
    context.metric("arithmetic", "fp64");
    return [&a = context.host("a"), &b = context.host("b"),
            c = context.output<double>("c")](Call&) { multiply_in_float64(a, b, c); };
  }
  Gemm gemm = shape_of(task.params);
  gemm.a = operand(context, "a", gemm.transposed_a);
  gemm.b = operand(context, "b", gemm.transposed_b);
  gemm.c = context.output<float>("c");

  const kernels::GemmPlans plans = plans_for(task, gemm, context);
  std::vector<std::function<void()>> runs;
  for (const kernels::GemmPlan& plan : plans) runs.push_back(plan.run);
  const kernels::GemmPlan& best = plans[context.fastest(runs)];
  context.metric("arithmetic", name_of(best.arithmetic));
  context.metric("algorithm", best.name);
  return [run = best.run](Call&) { run(); };
}

void Matmul::verify(const Case& task, Verifier& verifier) const {
  verify_product(Random(task.seed, "checked lines"), verifier);
}

}  // namespace bench::workloads
