#include "workloads/curvature/probes.hpp"

#include <algorithm>
#include <cmath>

namespace bench::workloads {

Array first_layer_directions(const kernels::Network& network, const Shape& shape,
                             const Random& random) {
  constexpr float kJustUnderATie = 1 + 0x1p-11F - 0x1p-17F;
  const kernels::Connection first = kernels::Connections(network).forward[1];
  Array directions(DType::float32, shape);
  auto* values = directions.data<float>();
  std::fill_n(values, directions.size(), 0);
  for (std::int64_t start = 0; start < directions.size(); start += shape.back()) {
    for (std::int64_t i = start + first.offset; i < start + first.bias() + first.out; ++i) {
      const std::uint64_t bits = random.bits(i);
      values[i] = std::ldexp(bits % 2 == 0 ? kJustUnderATie : -kJustUnderATie,
                             -static_cast<int>(bits / 2 % 3));
    }
  }
  return directions;
}

// Each unit feeds the next, and the biases keep it near 1/2, where the sigmoid's slope is 1/4. So a
// change keeps 15/16 of its size from step to step.
void lengthen_memory(const kernels::Network& network, Array& weights) {
  constexpr float kLoopWeight = 3.75;
  constexpr float kQuietening = 1.0F / 64;
  const kernels::Connections connections(network);
  auto* values = weights.data<float>();
  for (std::size_t layer = 1; layer <= network.last(); ++layer) {
    if (!network.recurs(layer)) continue;
    const kernels::Connection& into = connections.forward[layer];
    const kernels::Connection& loop = connections.recurrent[layer];
    for (std::int64_t i = into.offset; i < into.bias(); ++i) values[i] *= kQuietening;
    std::fill(values + loop.offset, values + loop.bias(), 0);
    for (std::int64_t unit = 0; unit < loop.out; ++unit) {
      values[loop.offset + unit * loop.out + (unit + 1) % loop.out] = kLoopWeight;
      values[into.bias() + unit] = -kLoopWeight / 2;
      values[loop.bias() + unit] = kLoopWeight / 2;
    }
  }
}

}  // namespace bench::workloads
