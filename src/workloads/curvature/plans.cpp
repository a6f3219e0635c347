#include "workloads/curvature/plans.hpp"

#include <algorithm>

#include "kernels/curvature/cpu.hpp"
#include "kernels/curvature/cuda.hpp"
#include "kernels/curvature/layers.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"

namespace bench::workloads {
namespace {

using kernels::Arithmetic;
using kernels::LayeredCurvature;
using kernels::Schedule;

struct CurvaturePlan {
  std::string name;
  Arithmetic arithmetic;
  kernels::CurvatureKernel run;
};

LayeredCurvature layers_for(const Case& task, const Schedule& schedule) {
  const bool tuned = task.impl == Impl::tuned;
  return {schedule,
          {tuned, tuned && task.device == DeviceKind::cuda ? kernels::cuda::kWidestWalk : 0}};
}

struct Tiling {
  std::int64_t rows;
  std::int64_t floats;
};

std::vector<Tiling> tilings_for(const Case& task, const Schedule& schedule) {
  std::vector<Tiling> tilings;
  if (task.impl != Impl::tuned) return tilings;
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) {
      for (const std::int64_t rows : kernels::cuda::curvature_tile_rows(schedule)) {
        tilings.push_back({rows, kernels::cuda::curvature_tile_floats(schedule, rows)});
      }
      return tilings;
    }
  }
  for (const std::int64_t rows : kernels::cpu::curvature_tile_rows(schedule)) {
    tilings.push_back({rows, kernels::cpu::curvature_tile_floats(schedule, rows, task.threads)});
  }
  return tilings;
}

kernels::CurvatureKernel tile_kernel(const Case& task, const Schedule& schedule, Tiling tiling,
                                     Context& context) {
  auto* workspace = context.scratch<float>(tiling.floats);
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda)
      return kernels::cuda::curvature_by_tiles(schedule, tiling.rows, workspace, context.stream());
  }
  return kernels::cpu::curvature_by_tiles(schedule, tiling.rows, workspace, task.threads);
}

kernels::CurvaturePasses passes_for(const Case& task, Context& context) {
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda) return kernels::cuda::curvature_passes(context.stream());
  }
  return kernels::cpu::curvature_passes(task.threads);
}

CurvaturePlan layered_plan(const Case& task, const Schedule& schedule,
                           const kernels::Curvature& trial, Context& context) {
  const LayeredCurvature layers = layers_for(task, schedule);
  auto* workspace = context.scratch<float>(layers.workspace_floats());
  // The products are tried on this memory, and whatever it held might be far slower or faster.
  const std::int64_t floats = layers.workspace_floats();
  context.copy(workspace, trial.cache, std::min(schedule.cached.back(), floats) * sizeof(float));
  repeat_to_fill(context, workspace, schedule.cached.back(), floats);
  const kernels::GemmPlans plans = choose_gemms(task, layers.gemms(trial, workspace), context);
  Arithmetic least = Arithmetic::fp32;
  for (const kernels::GemmPlan& plan : plans) least = std::max(least, plan.arithmetic);
  return {"layers", least,
          [=, passes = passes_for(task, context)](const kernels::Curvature& product,
                                                  const kernels::StageMarker& stage) {
            layers.run(product, workspace, plans, passes, stage);
          }};
}

}  // namespace

std::int64_t curvature_scratch_bytes(const Case& task, const Schedule& schedule) {
  const LayeredCurvature layers = layers_for(task, schedule);
  std::int64_t floats = layers.workspace_floats();
  for (const Tiling& tiling : tilings_for(task, schedule)) floats += tiling.floats;
  return sum({byte_count(DType::float32, {floats}), gemm_scratch_bytes(task, layers.gemms())});
}

kernels::CurvatureKernel curvature_kernel(const Case& task, const Schedule& schedule,
                                          const kernels::Curvature& trial, Context& context) {
  std::vector<CurvaturePlan> plans{layered_plan(task, schedule, trial, context)};
  for (const Tiling& tiling : tilings_for(task, schedule)) {
    if (auto run = tile_kernel(task, schedule, tiling, context)) {
      plans.push_back(
          {"tiles of " + std::to_string(tiling.rows), Arithmetic::fp32, std::move(run)});
    }
  }
  std::vector<std::function<void()>> runs;
  runs.reserve(plans.size());
  for (const CurvaturePlan& plan : plans)
    runs.emplace_back([&] { plan.run(trial, [](const char*) {}); });
  const CurvaturePlan& best = plans[context.fastest(runs)];
  context.metric("algorithm", best.name);
  context.metric("arithmetic", name_of(best.arithmetic));
  return best.run;
}

}  // namespace bench::workloads
