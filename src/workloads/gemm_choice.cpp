#include "workloads/gemm_choice.hpp"

#include <algorithm>
#include <map>

#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "model/append.hpp"
#include "platform/cuda/cuda.hpp"

namespace bench::workloads {
namespace {

using kernels::Arithmetic;
using kernels::Gemm;
using kernels::GemmMemory;
using kernels::GemmPlans;

Arithmetic allowed_for(const Case& task) {
  return task.impl == Impl::tuned ? precision_of(task.params) : Arithmetic::fp32;
}

// The arithmetics for which there are general plans, from the least accurate. A product with a very
// thin result is bound by memory, and converting its operands beforehand would only slow it.
std::vector<Arithmetic> worth_trying(const Case& task, const Gemm& gemm) {
  constexpr std::int64_t kNarrowestConverted = 16;
  if (std::min(gemm.m, gemm.n) < kNarrowestConverted) return {Arithmetic::fp32};
  std::vector all{Arithmetic::bf16, Arithmetic::tf32, Arithmetic::split, Arithmetic::fp32};
  std::erase_if(all, [&](Arithmetic arithmetic) { return arithmetic > allowed_for(task); });
  // Splitting needs a copy of each operand, and three products never beat one when those are large.
  constexpr std::int64_t kMostCopiedValues = 1 << 28;
  if (allowed_for(task) > Arithmetic::split && gemm.m + gemm.n > kMostCopiedValues / gemm.k)
    std::erase(all, Arithmetic::split);
  return all;
}

GemmMemory memory_for(const Case& task, const Gemm& gemm) {
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) {
      const std::vector<Arithmetic> tried = worth_trying(task, gemm);
      const bool splits = std::ranges::count(tried, Arithmetic::split) > 0;
      GemmMemory memory = splits ? kernels::cuda::split_memory(gemm) : GemmMemory();
      memory.reusable_bytes = std::max(
          {memory.reusable_bytes, kernels::cuda::cublas_workspace_bytes(gemm, tried.front()),
           allowed_for(task) >= Arithmetic::split ? kernels::cuda::thin_workspace_bytes(gemm) : 0});
      return memory;
    }
  }
  return {std::max(kernels::cpu::packed_workspace_bytes(gemm),
                   kernels::cpu::block_workspace_bytes(task.threads))};
}

std::int64_t reusable_bytes_for(const Case& task, const std::vector<Gemm>& gemms) {
  std::int64_t most = 0;
  for (const Gemm& gemm : gemms) most = std::max(most, memory_for(task, gemm).reusable_bytes);
  return most;
}

GemmPlans gpu_plans([[maybe_unused]] const Case& task, [[maybe_unused]] const Gemm& gemm,
                    [[maybe_unused]] void* reusable, [[maybe_unused]] Context& context) {
  GemmPlans plans;
  if constexpr (platform::kHasCuda) {
    namespace cuda = kernels::cuda;
    void* stream = context.stream();
    for (const Arithmetic arithmetic : worth_trying(task, gemm)) {
      if (arithmetic == Arithmetic::split) {
        void* own = context.scratch<std::byte>(memory_for(task, gemm).own_bytes);
        append(cuda::split_gemm_plans(gemm, {reusable, own}, stream), plans);
      } else {
        append(cuda::cublas_gemm_plans(gemm, arithmetic, reusable, stream), plans);
      }
    }
    append(cuda::blocked_gemm_plans(gemm, stream), plans);
    if (allowed_for(task) >= Arithmetic::split)
      append(cuda::thin_gemm_plans(gemm, reusable, stream), plans);
  }
  return plans;
}

GemmPlans plans_for(const Case& task, const Gemm& gemm, void* reusable, Context& context) {
  if (task.device == DeviceKind::cuda) return gpu_plans(task, gemm, reusable, context);
  namespace cpu = kernels::cpu;
  const Arithmetic least = worth_trying(task, gemm).front();
  GemmPlans plans = cpu::packed_gemm_plans(gemm, reusable, task.threads);
  append(cpu::block_gemm_plans(gemm, reusable, task.threads), plans);
  if (least >= Arithmetic::split && cpu::amx_unit() != nullptr)
    append(cpu::split_gemm_plans(gemm, *cpu::amx_unit(), reusable, task.threads), plans);
  if (least == Arithmetic::bf16 && cpu::has_bf16())
    append(cpu::onednn_gemm_plans(gemm, Arithmetic::tf32), plans);  // These are in float32.
  append(cpu::onednn_gemm_plans(gemm, least), plans);
  return plans;
}

}  // namespace

Parameter precision_parameter(const std::vector<Arithmetic>& offered) {
  std::vector<std::string> choices;
  choices.reserve(offered.size());
  for (const Arithmetic arithmetic : offered) choices.emplace_back(name_of(arithmetic));
  return Parameter::choice("precision", "The least accuracy allowed", choices).as_variant();
}

Arithmetic precision_of(const Params& params) {
  return from_name<Arithmetic>(params.text("precision"));
}

std::vector<Summary> other_arithmetic(const std::vector<Finding>& findings,
                                      Arithmetic (*asked)(const Params&)) {
  Summary summary{"Cases that ran in another arithmetic", {"asked for", "case", "ran in"}, {}, {}};
  for (const Finding& finding : findings) {
    const auto ran = finding.metrics.find("arithmetic");
    const Arithmetic wanted = asked(finding.params);
    if (ran == finding.metrics.end() || wanted == Arithmetic::fp32) continue;
    const std::vector<std::string> row{name_of(wanted), finding.conditions,
                                       std::get<std::string>(ran->second)};
    if (row.front() != row.back() && std::ranges::count(summary.rows, row) == 0)
      summary.rows.push_back(row);
  }
  if (summary.rows.empty()) return {};
  return {summary};
}

std::int64_t gemm_scratch_bytes(const Case& task, const std::vector<Gemm>& gemms) {
  std::int64_t bytes = 0;
  for (const Gemm& gemm : gemms) {
    // This also refuses the sizes that the kernels' own counts cannot hold.
    const std::int64_t padded_bytes = product({gemm.m + gemm.n + 256, gemm.k + 64, 8});
    const bool copied =
        task.device == DeviceKind::cpu && worth_trying(task, gemm).front() == Arithmetic::bf16;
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
