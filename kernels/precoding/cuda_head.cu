// The graph transformer's last linear layer, and the postprocessing of its outputs; precoding.hpp
// gives the maths. The latency of one launch and of its first loads bounds the speed.
#include "kernels/precoding/cuda_nodes.cuh"

namespace bench::kernels::cuda {
namespace {

using namespace graph;

constexpr int kThreads = 128;
constexpr int kTerms = kNodeOutputs / 2;

// A node's lanes each have four of its values, and then one of the terms of `delta`. If it has only
// one lane, that takes the terms in turn.
template <int kWidth>
__global__ void __launch_bounds__(kThreads)
    apply_head(const __grid_constant__ Source source, const float* head,
               const __grid_constant__ Precoding run) {
  constexpr int kColumns = FoldedNetwork::kHeadColumns;
  constexpr int kLanes = NodeReader<kWidth>::kLanes;
  using Row = Vector<kColumns>;
  const NodeReader<kWidth> reader(source);
  const float* own = head + reader.first() * kColumns;
  const Row rows[4] = {Row::load(own), Row::load(own + kColumns), Row::load(own + 2 * kColumns),
                       Row::load(own + 3 * kColumns)};
  Row sum = reader.first() == 0 ? Row::load(head + kWidth * kColumns) : Row{};
  const bool exists = thread_index() / kLanes < run.all_nodes();
  const std::int64_t node = exists ? thread_index() / kLanes : 0;
  Complex<float>* entry = run.delta + run.entry_of(node);
  asm volatile("" : "+l"(entry));  // The divisions for this address must come before the wait.

  await_previous();
  const float4 x = reader.finish(reader.fetch(0, node), reader.fetch(1, node));
  sum.add(x.x, rows[0]);
  sum.add(x.y, rows[1]);
  sum.add(x.z, rows[2]);
  sum.add(x.w, rows[3]);
  sum.sum_over(kLanes);
  Complex<float> delta{0, 0};
  for (int term = threadIdx.x % kLanes; exists && term < kTerms; term += kLanes) {
    const float first = term == 0 ? sum.at[0] : term == 1 ? sum.at[2] : sum.at[4];
    const float second = term == 0 ? sum.at[1] : term == 1 ? sum.at[3] : sum.at[5];
    run.output[node * kNodeOutputs + 2 * term] = first;
    run.output[node * kNodeOutputs + 2 * term + 1] = second;
    const Complex<float> part = delta_term(run.normalisation, term, first, second);
    delta = {delta.re + part.re, delta.im + part.im};
  }
  constexpr int kWithTerms = kLanes < 4 ? kLanes : 4;
  delta = {sum_over_lanes(delta.re, kWithTerms) - kDeltaOffset,
           sum_over_lanes(delta.im, kWithTerms)};
  if (exists && threadIdx.x % kLanes == 0) *entry = delta;
}

}  // namespace

PrecodingStage head_and_postprocessing(const FoldedNetwork& network, const float* weights,
                                       float* workspace, void* stream) {
  return [=, net = Layers{network.layers, weights, workspace, network.widest()},
          head = weights + network.head](const Precoding& run) {
    with_width(net.layers.back().out, [&](auto width) {
      launch({"apply_head", ceil_div(run.all_nodes() * width.value / 4, kThreads), kThreads, stream,
              0, Start::early},
             apply_head<width.value>, net.source(run, net.layers.size()), head, run);
    });
  };
}

}  // namespace bench::kernels::cuda
