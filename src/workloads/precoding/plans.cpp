#include "workloads/precoding/plans.hpp"

#include <algorithm>

#include "kernels/precoding/cpu.hpp"
#include "kernels/precoding/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/common.hpp"

namespace bench::workloads {
namespace {

using kernels::CellSizes;

std::int64_t widest_of(const Shape& widths) {
  return *std::max_element(widths.begin(), widths.end());
}

bool uses_edge_lists(const Case& task, const Shape& widths) {
  return task.impl == Impl::baseline ||
         (task.device == DeviceKind::cuda && widest_of(widths) > kernels::cuda::kWidestGraphLayer);
}

// The element counts of the baseline's working arrays.
struct PlainCounts {
  std::int64_t grams;
  std::int64_t node_values;
  std::int64_t edge_values;

  PlainCounts(CellSizes size, std::int64_t widest)
      : grams(product({2, size.channels, size.ues, size.ues})),
        node_values(product({kernels::kPlainNodeArrays, size.all_nodes(), widest})),
        edge_values(product({size.all_nodes(), size.aps})) {}
};

kernels::EdgeList edge_list(CellSizes size, kernels::Side side, Context& context) {
  const bool same_user = side == kernels::kSameUser;
  const std::int64_t members = same_user ? size.aps : size.ues;
  Array edges(DType::int32, {2, size.nodes(), members - 1});
  const std::int64_t count = edges.size() / 2;
  auto* edge = edges.data<std::int32_t>();
  for (std::int64_t node = 0; node < size.nodes(); ++node) {
    for (std::int64_t i = 0; i < members; ++i) {
      const std::int64_t other =
          same_user ? node - node % size.aps + i : node % size.aps + i * size.aps;
      if (other == node) continue;
      edge[count] = static_cast<std::int32_t>(node);
      *edge++ = static_cast<std::int32_t>(other);
    }
  }
  const auto* kept = context.keep<std::int32_t>(std::move(edges));
  return {kept, kept + count, members - 1};
}

kernels::PlainPrecoding plain_form(CellSizes size, const PrecodingWeights& weights,
                                   Context& context) {
  const std::int64_t widest = widest_of(weights.widths());
  const PlainCounts counts(size, widest);
  return {
      weights.network.layers,
      weights.network.head,
      context.keep<float>(array_of(weights.network.values)),
      {edge_list(size, kernels::kSameUser, context), edge_list(size, kernels::kSameAp, context)},
      context.scratch<kernels::ComplexDouble>(counts.grams),
      context.scratch<kernels::ComplexDouble>(size.all_nodes()),
      context.scratch<float>(counts.node_values),
      context.scratch<float>(counts.edge_values),
      widest};
}

std::int64_t tuned_workspace_bytes(const Case& task, CellSizes size, const Shape& widths) {
  const int widest = kernels::padded_width(widest_of(widths));
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda)
      return kernels::cuda::precoding_workspace_bytes(size, widest);
  }
  return kernels::cpu::precoding_workspace_bytes(size, widest, task.threads);
}

}  // namespace

std::int64_t precoding_weight_bytes(const Shape& widths) {
  std::int64_t floats = 0;
  for (std::size_t i = 1; i < widths.size(); ++i) {
    const std::int64_t side = kernels::padded_width(std::max(widths[i - 1], widths[i])) + 1;
    floats += 9 * side * side;
  }
  return byte_count(DType::float32, {floats});
}

std::int64_t precoding_scratch_bytes(const Case& task, CellSizes size, const Shape& widths) {
  if (task.impl == Impl::reference) return 0;
  product(
      {size.all_nodes(), widest_of(widths), 512});  // Refuses what the kernels' counts cannot hold.
  const std::int64_t weight_bytes = precoding_weight_bytes(widths);
  if (!uses_edge_lists(task, widths))
    return weight_bytes + tuned_workspace_bytes(task, size, widths);
  const PlainCounts counts(size, widest_of(widths));
  return sum({weight_bytes, byte_count(DType::int32, {2, size.nodes(), size.aps + size.ues - 2}),
              byte_count(DType::complex128, {counts.grams + size.all_nodes()}),
              byte_count(DType::float32, {sum({counts.node_values, counts.edge_values})})});
}

kernels::PrecodingPlan precoding_plan(const Case& task, CellSizes size,
                                      const PrecodingWeights& weights, Context& context) {
  if (uses_edge_lists(task, weights.widths())) {
    const kernels::PlainPrecoding plain = plain_form(size, weights, context);
    if constexpr (platform::kHasCuda) {
      if (task.device == DeviceKind::cuda)
        return kernels::cuda::precoding_baseline(plain, context.stream());
    }
    return kernels::cpu::precoding_baseline(plain, task.threads);
  }
  const kernels::FoldedNetwork folded = kernels::fold(weights.network);
  const auto* values = context.keep<float>(array_of(folded.values));
  void* workspace = context.scratch<std::byte>(tuned_workspace_bytes(task, size, weights.widths()));
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda)
      return kernels::cuda::precoding_tuned(size, folded, values, workspace, context.stream());
  }
  return kernels::cpu::precoding_tuned(folded, values, workspace, task.threads);
}

}  // namespace bench::workloads
