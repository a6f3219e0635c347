#include "workloads/curvature/plans.hpp"

#include <algorithm>

#include "kernels/curvature/cpu.hpp"
#include "kernels/curvature/cuda.hpp"
#include "kernels/curvature/layers.hpp"
#include "kernels/gemm/cuda.hpp"
#include "model/append.hpp"
#include "platform/cuda/cuda.hpp"
#include "platform/cuda/graph.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"

namespace bench::workloads {
namespace {

using kernels::Arithmetic;
using kernels::FusedCurvature;
using kernels::LayeredCurvature;
using kernels::Schedule;

struct CurvaturePlan {
  std::string name;
  Arithmetic arithmetic;
  kernels::PreparedCurvature prepared;
};

// How the layer-by-layer form runs a recurrent layer.
struct Walks {
  Arithmetic arithmetic = Arithmetic::fp32;
  std::int64_t widest = 0;  // A wider layer goes one step at a time, which needs more memory.
};

bool is_tuned_on_gpu(const Case& task) {
  return task.impl == Impl::tuned && task.device == DeviceKind::cuda;
}

Walks walks_on_device([[maybe_unused]] const Case& task) {
  if constexpr (platform::kHasCuda) {
    if (is_tuned_on_gpu(task)) {
      const bool splits =
          precision_of(task.params) >= Arithmetic::split && kernels::cuda::has_tensor_cores();
      const Arithmetic arithmetic = splits ? Arithmetic::split : Arithmetic::fp32;
      return {arithmetic, kernels::cuda::widest_walk(arithmetic)};
    }
  }
  return {};
}

std::vector<FusedCurvature> fused_forms(const Case& task, const Schedule& schedule) {
  std::vector<FusedCurvature> forms;
  if (task.impl != Impl::tuned) return forms;
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) {
      append(kernels::cuda::fused_walks(schedule, precision_of(task.params)), forms);
      append(kernels::cuda::fused_products(schedule, precision_of(task.params)), forms);
      append(kernels::cuda::fused_tiles(schedule), forms);
      return forms;
    }
  }
  const int threads = task.threads;
  for (const std::int64_t rows : kernels::cpu::curvature_tile_rows(schedule)) {
    forms.push_back({"tiles of " + std::to_string(rows), Arithmetic::fp32,
                     kernels::cpu::curvature_tile_floats(schedule, rows, threads),
                     [=](const kernels::Curvature& /*constants*/, float* workspace, void*) {
                       return kernels::PreparedCurvature{
                           kernels::cpu::curvature_by_tiles(schedule, rows, workspace, threads)};
                     }});
  }
  return forms;
}

kernels::CurvaturePasses passes_for(const Case& task, [[maybe_unused]] Walks walks,
                                    [[maybe_unused]] Context& context) {
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda)
      return kernels::cuda::curvature_passes(walks.arithmetic, context.stream());
  }
  return kernels::cpu::curvature_passes(task.threads);
}

CurvaturePlan layered_plan(const Case& task, const Schedule& schedule,
                           const kernels::Curvature& trial, Context& context) {
  const Walks walks = walks_on_device(task);
  const LayeredCurvature layers(schedule, {task.impl == Impl::tuned, walks.widest});
  auto* workspace = context.scratch<float>(layers.workspace_floats());
  // The products are tried on this memory, and whatever it held might be far slower or faster.
  const std::int64_t floats = layers.workspace_floats();
  context.copy(workspace, trial.cache, std::min(schedule.cached.back(), floats) * sizeof(float));
  repeat_to_fill(context, workspace, schedule.cached.back(), floats);
  const kernels::GemmPlans plans = choose_gemms(task, layers.gemms(trial, workspace), context);
  Arithmetic least = layers.has_walks() ? walks.arithmetic : Arithmetic::fp32;
  for (const kernels::GemmPlan& plan : plans) least = std::max(least, plan.arithmetic);
  return {"layers",
          least,
          {[=, passes = passes_for(task, walks, context)](const kernels::Curvature& product,
                                                          const kernels::StageMarker& stage) {
            layers.run(product, workspace, plans, passes, stage);
          }}};
}

// A caller on the host would wait longer for many short launches than for one graph of them.
std::function<void()> without_stages([[maybe_unused]] const Case& task, const CurvaturePlan& plan,
                                     const kernels::Curvature& product,
                                     [[maybe_unused]] Context& context) {
  std::function<void()> run = [product, multiply = plan.prepared.run] {
    multiply(product, [](const char*) {});
  };
  if constexpr (platform::kHasCuda) {
    constexpr std::int64_t kMostDirect = 2;
    if (is_tuned_on_gpu(task) &&
        platform::count_graph_launches(context.stream(), run).value_or(0) > kMostDirect)
      return platform::as_one_launch(context.stream(), std::move(run));
  }
  return run;
}

}  // namespace

std::int64_t curvature_scratch_bytes(const Case& task, const Schedule& schedule) {
  const LayeredCurvature layers(
      schedule,
      {task.impl == Impl::tuned, is_tuned_on_gpu(task) ? kernels::cuda::kWidestWalkOnAnyGpu : 0});
  std::int64_t floats = layers.workspace_floats();
  for (const FusedCurvature& form : fused_forms(task, schedule)) floats += form.workspace_floats;
  return sum({byte_count(DType::float32, {floats}), gemm_scratch_bytes(task, layers.gemms())});
}

Kernel curvature_kernel(const Case& task, const Schedule& schedule,
                        const std::vector<kernels::Curvature>& products, Context& context) {
  const kernels::Curvature& trial = products.front();
  std::vector<CurvaturePlan> plans{layered_plan(task, schedule, trial, context)};
  for (const FusedCurvature& form : fused_forms(task, schedule)) {
    kernels::PreparedCurvature prepared =
        form.prepare(trial, context.scratch<float>(form.workspace_floats), context.stream());
    if (prepared.run) plans.push_back({form.name, form.arithmetic, std::move(prepared)});
  }
  std::vector<std::function<void()>> runs;
  runs.reserve(plans.size());
  for (const CurvaturePlan& plan : plans)
    runs.push_back(without_stages(task, plan, trial, context));
  const CurvaturePlan& best = plans[context.fastest(runs)];
  context.metric("algorithm", best.name);
  context.metric("arithmetic", name_of(best.arithmetic));
  if (best.prepared.prepare_constants) context.on_new_constants(best.prepared.prepare_constants);
  std::vector<std::function<void()>> whole;
  whole.reserve(products.size());
  for (const kernels::Curvature& product : products)
    whole.push_back(without_stages(task, best, product, context));
  return [=, staged = best.prepared.run](Call& call) {
    if (!call.wants_stages()) return whole[call.index()]();
    staged(products[call.index()], [&](const char* name) { call.stage(name); });
  };
}

}  // namespace bench::workloads
