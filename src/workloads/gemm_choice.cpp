#include "workloads/gemm_choice.hpp"

#include <algorithm>
#include <map>

#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::workloads {
namespace {

using kernels::Arithmetic;
using kernels::Gemm;
using kernels::GemmMemory;
using kernels::GemmPlans;

// A product with a thinner result is bound by memory, and less precision would not speed it up.
constexpr std::int64_t kNarrowestReduced = 16;

Arithmetic allowed_for(const Case& task, const Gemm& gemm) {
  const bool reduced = task.impl == Impl::tuned && std::min(gemm.m, gemm.n) >= kNarrowestReduced;
  return reduced ? precision_of(task.params) : Arithmetic::fp32;
}

GemmMemory memory_for(const Case& task, const Gemm& gemm) {
  const Arithmetic allowed = allowed_for(task, gemm);
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) {
      GemmMemory memory =
          allowed == Arithmetic::split ? kernels::cuda::split_memory(gemm) : GemmMemory();
      memory.reusable_bytes =
          std::max(memory.reusable_bytes, kernels::cuda::cublas_workspace_bytes(gemm, allowed));
      return memory;
    }
  }
  return {kernels::cpu::packed_workspace_bytes(gemm)};
}

std::int64_t reusable_bytes_for(const Case& task, const std::vector<Gemm>& gemms) {
  std::int64_t most = 0;
  for (const Gemm& gemm : gemms) most = std::max(most, memory_for(task, gemm).reusable_bytes);
  return most;
}

GemmPlans either(GemmPlans first, const GemmPlans& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

GemmPlans plans_for(const Case& task, const Gemm& gemm, void* reusable, Context& context) {
  const Arithmetic allowed = allowed_for(task, gemm);
  if constexpr (platform::kHasCuda) {
    if (void* stream = context.stream(); task.device == DeviceKind::cuda) {
      GemmPlans plans = either(kernels::cuda::cublas_gemm_plans(gemm, allowed, reusable, stream),
                               kernels::cuda::blocked_gemm_plans(gemm, stream));
      if (allowed != Arithmetic::split) return plans;
      void* own = context.scratch<std::byte>(memory_for(task, gemm).own_bytes);
      return either(kernels::cuda::split_gemm_plans(gemm, {reusable, own}, stream), plans);
    }
  }
  return either(kernels::cpu::packed_gemm_plans(gemm, reusable, task.threads),
                kernels::cpu::onednn_gemm_plans(gemm, allowed));
}

}  // namespace

Parameter precision_parameter(Arithmetic least) {
  std::vector<std::string> choices = names_of<Arithmetic>();
  choices.resize(static_cast<std::size_t>(least) + 1);
  return Parameter::choice("precision", "The least accuracy allowed", choices).as_variant();
}

Arithmetic precision_of(const Params& params) {
  return from_name<Arithmetic>(params.text("precision"));
}

std::int64_t gemm_scratch_bytes(const Case& task, const std::vector<Gemm>& gemms) {
  std::int64_t bytes = 0;
  for (const Gemm& gemm : gemms) {
    // This also refuses the sizes that the kernels' own counts cannot hold.
    const std::int64_t padded_bytes = product({gemm.m + gemm.n + 256, gemm.k + 64, 8});
    const bool copied =
        task.device == DeviceKind::cpu && allowed_for(task, gemm) == Arithmetic::bf16;
    bytes = sum({bytes, memory_for(task, gemm).own_bytes, copied ? padded_bytes / 4 : 0});
  }
  return sum({bytes, reusable_bytes_for(task, gemms)});
}

GemmPlans choose_gemms(const Case& task, const std::vector<Gemm>& gemms, Context& context) {
  void* reusable = context.scratch<std::byte>(reusable_bytes_for(task, gemms));
  std::map<Shape, std::size_t> winners;  // The same kind of product has the same plans.
  GemmPlans chosen;
  for (const Gemm& gemm : gemms) {
    const GemmPlans plans = plans_for(task, gemm, reusable, context);
    const auto flag = [](bool set) { return set ? 1 : 0; };
    const auto [winner, is_new] = winners.try_emplace(
        {gemm.m, gemm.n, gemm.k, flag(gemm.transposed_a), flag(gemm.transposed_b),
         flag(gemm.aligned), flag(gemm.constant_a), flag(gemm.constant_b)},
        0);
    if (is_new && task.impl == Impl::tuned) {
      std::vector<std::function<void()>> runs;
      for (const kernels::GemmPlan& plan : plans) runs.emplace_back([&] { plan.run(gemm); });
      winner->second = context.fastest(runs);
    }
    chosen.push_back(plans.at(winner->second));
    if (chosen.back().prepare_constants) context.on_new_constants(chosen.back().prepare_constants);
  }
  return chosen;
}

}  // namespace bench::workloads
