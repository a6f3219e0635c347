// Converts a dense spike record into the other layouts, on the host.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "bench/context.hpp"
#include "kernels/spikes/spikes.hpp"
#include "text/names.hpp"

namespace bench::workloads {

enum class SpikeLayout { dense, coo, events, bits };

/// What a layout takes: `fixed_bytes` + `bytes_per_spike` for each spike.
struct LayoutCost {
  std::int64_t fixed_bytes = 0;
  std::int64_t bytes_per_spike = 0;

  [[nodiscard]] std::int64_t bytes(std::int64_t spikes) const {
    return sum({fixed_bytes, product({spikes, bytes_per_spike})});
  }
};

LayoutCost layout_cost(SpikeLayout layout, const kernels::SpikeSizes& size);

std::int64_t count_spikes(const Array& dense);

/// The arrays of a layout other than dense, in the order of the members of its struct in
/// kernels/spikes/spikes.hpp.
std::vector<Array> encode(SpikeLayout layout, const Array& dense);

/// Puts the arrays that `encode` made on the device.
kernels::SpikeRecord store(SpikeLayout layout, std::vector<Array> arrays, Context& context);

}  // namespace bench::workloads

template <>
inline constexpr std::array bench::kNames<bench::workloads::SpikeLayout>{"dense", "coo", "events",
                                                                         "bits"};
