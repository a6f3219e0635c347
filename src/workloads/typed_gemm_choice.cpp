#include "workloads/typed_gemm_choice.hpp"

#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "model/append.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::workloads {
namespace {

using kernels::Arithmetic;
using kernels::Element;
using kernels::TypedGemm;
using kernels::TypedPlans;

// Each run converts the operands to float32, multiplies them, and rounds the result.
TypedPlans widening_plans(const TypedGemm& product, int threads, Context& context) {
  namespace cpu = kernels::cpu;
  kernels::Gemm gemm = product.shape;
  auto* a = context.scratch<float>(gemm.m * gemm.k);
  auto* b = context.scratch<float>(gemm.k * gemm.n);
  gemm.a = a;
  gemm.b = b;
  gemm.c = context.scratch<float>(gemm.m * gemm.n);
  void* workspace = context.scratch<std::byte>(cpu::packed_workspace_bytes(gemm));
  kernels::GemmPlans wide = cpu::packed_gemm_plans(gemm, workspace, threads);
  append(cpu::onednn_gemm_plans(gemm, Arithmetic::fp32), wide);

  TypedPlans plans;
  for (const kernels::GemmPlan& plan : wide) {
    plans.push_back({plan.name, plan.arithmetic, [=] {
                       cpu::widen(product.element, product.a, a, gemm.m * gemm.k, threads);
                       cpu::widen(product.element, product.b, b, gemm.k * gemm.n, threads);
                       plan.run(gemm);
                       cpu::narrow(product.element, gemm.c, product.c, gemm.m * gemm.n, threads);
                     }});
  }
  return plans;
}

TypedPlans typed_plans(const Case& task, const TypedGemm& product, Context& context) {
  const auto workspace = [&] {
    return context.scratch<std::byte>(typed_gemm_scratch_bytes(task, product));
  };
  if constexpr (platform::kHasCuda) {
    if (void* stream = context.stream(); task.device == DeviceKind::cuda) {
      TypedPlans plans = kernels::cuda::cublas_gemm_plans(product, workspace(), stream);
      if (!plans.empty()) return plans;
      // Before Ampere, cuBLAS has no bfloat16.
      return {{"tiled", Arithmetic::fp32, [=] { kernels::cuda::gemm_baseline(product, stream); }}};
    }
  }
  if (product.element == Element::float64)
    return kernels::cpu::float64_gemm_plans(product, workspace(), task.threads);
  TypedPlans plans = widening_plans(product, task.threads, context);
  append(kernels::cpu::onednn_gemm_plans(product), plans);
  return plans;
}

}  // namespace

std::int64_t typed_gemm_scratch_bytes(const Case& task, const TypedGemm& product) {
  const kernels::Gemm& shape = product.shape;
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda)
      return kernels::cuda::cublas_workspace_bytes(shape, Arithmetic::fp32);
  }
  if (product.element == Element::float64)
    return kernels::cpu::float64_workspace_bytes(task.threads);
  return sum({byte_count(DType::float32, {shape.m + shape.n, shape.k}),
              byte_count(DType::float32, {shape.m, shape.n}),
              kernels::cpu::packed_workspace_bytes(shape)});
}

kernels::TypedPlan choose_typed_gemm(const Case& task, const TypedGemm& product, Context& context) {
  const TypedPlans plans = typed_plans(task, product, context);
  std::vector<std::function<void()>> runs;
  for (const kernels::TypedPlan& plan : plans) runs.push_back(plan.run);
  return plans[context.fastest(runs)];
}

}  // namespace bench::workloads
