#include "workloads/spikes/record.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "kernels/common/integer.hpp"

namespace bench::workloads {
namespace {

constexpr std::int64_t kParallelSlots = 1 << 18;

bool needs_wide_events(std::int64_t neurons) { return neurons > UINT16_MAX + 1; }

// Up to 64 slots as bits. The multiplication gathers the lowest bits of eight bytes into one.
std::uint64_t pack(const std::uint8_t* slots, std::int64_t count) {
  std::uint64_t bits = 0;
  std::int64_t at = 0;
  for (; at + 8 <= count; at += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, slots + at, sizeof(bytes));
    bits |= (bytes * 0x0102040810204080 >> 56) << at;
  }
  for (; at < count; ++at) bits |= std::uint64_t{slots[at]} << at;
  return bits;
}

// Calls `spike(place, sample, step, neuron)` for each spike, where `place` counts them in order,
// and `row_done(row, spikes of the sample so far)` after each step. Samples go in parallel.
template <class Spike, class RowDone>
void walk(const Array& dense, const Array& sample_starts, const Spike& spike,
          const RowDone& row_done) {
  const std::int64_t steps = dense.shape()[1];
  const std::int64_t neurons = dense.shape()[2];
  const auto* slots = dense.data<std::uint8_t>();
  const auto* starts = sample_starts.data<std::int64_t>();
#pragma omp parallel for if (dense.size() >= kParallelSlots)
  for (std::int64_t sample = 0; sample < dense.shape()[0]; ++sample) {
    std::int64_t place = starts[sample];
    for (std::int64_t step = 0; step < steps; ++step) {
      const std::int64_t row = sample * steps + step;
      for (std::int64_t first = 0; first < neurons; first += 64) {
        std::uint64_t bits =
            pack(slots + row * neurons + first, std::min<std::int64_t>(64, neurons - first));
        for (; bits != 0; bits &= bits - 1)
          spike(place++, sample, step, first + std::countr_zero(bits));
      }
      row_done(row, place - starts[sample]);
    }
  }
}

// How many spikes come before each sample, and last, how many there are.
Array find_sample_starts(const Array& dense) {
  constexpr std::int64_t kSummedAtOnce = 240;  // In bytes, which vectorises best.
  const std::int64_t samples = dense.shape()[0];
  const std::int64_t length = dense.size() / samples;
  Array sample_starts(DType::int64, {samples + 1});
  auto* starts = sample_starts.data<std::int64_t>();
  const auto* slots = dense.data<std::uint8_t>();
  starts[0] = 0;
#pragma omp parallel for if (dense.size() >= kParallelSlots)
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::uint8_t* own = slots + sample * length;
    starts[sample + 1] = 0;
    for (std::int64_t at = 0; at < length; at += kSummedAtOnce) {
      const std::int64_t end = std::min(length, at + kSummedAtOnce);
      starts[sample + 1] += std::accumulate(own + at, own + end, std::uint8_t{0});
    }
  }
  std::partial_sum(starts, starts + samples + 1, starts);
  return sample_starts;
}

std::int64_t spike_count(const Array& sample_starts) {
  return sample_starts.data<std::int64_t>()[sample_starts.size() - 1];
}

void encode_bits(const Array& dense, std::vector<Array>& arrays) {
  const std::int64_t count = kernels::ceil_div(dense.size(), 32);
  auto* words = arrays.emplace_back(DType::uint32, Shape{count}).data<std::uint32_t>();
  const auto* slots = dense.data<std::uint8_t>();
#pragma omp parallel for if (dense.size() >= kParallelSlots)
  for (std::int64_t i = 0; i < count; ++i) {
    words[i] = static_cast<std::uint32_t>(
        pack(slots + 32 * i, std::min<std::int64_t>(32, dense.size() - 32 * i)));
  }
}

void encode_coo(const Array& dense, std::vector<Array>& arrays) {
  const Array sample_starts = find_sample_starts(dense);
  const std::int64_t count = spike_count(sample_starts);
  auto* indices = arrays.emplace_back(DType::int64, Shape{3, count}).data<std::int64_t>();
  auto* values = arrays.emplace_back(DType::boolean, Shape{count}).data<std::uint8_t>();
  const auto spike = [=](std::int64_t place, std::int64_t sample, std::int64_t step,
                         std::int64_t neuron) {
    indices[place] = sample;
    indices[count + place] = step;
    indices[2 * count + place] = neuron;
    values[place] = 1;
  };
  walk(dense, sample_starts, spike, [](std::int64_t, std::int64_t) {});
}

template <class Index>
void encode_events(const Array& dense, DType dtype, std::vector<Array>& arrays) {
  Array sample_starts = find_sample_starts(dense);
  const auto* starts = sample_starts.data<std::int64_t>();
  for (std::int64_t sample = 0; sample < dense.shape()[0]; ++sample) {
    if (starts[sample + 1] - starts[sample] > UINT32_MAX) {
      throw ImpossibleCase("the events layout holds fewer than 2^32 spikes a sample");
    }
  }
  Array step_ends(DType::uint32, {dense.shape()[0], dense.shape()[1]});
  auto* ends = step_ends.data<std::uint32_t>();
  auto* neurons =
      arrays.emplace_back(dtype, Shape{spike_count(sample_starts)}).template data<Index>();
  const auto spike = [=](std::int64_t place, std::int64_t, std::int64_t, std::int64_t neuron) {
    neurons[place] = static_cast<Index>(neuron);
  };
  walk(dense, sample_starts, spike, [=](std::int64_t row, std::int64_t so_far) {
    ends[row] = static_cast<std::uint32_t>(so_far);
  });
  arrays.push_back(std::move(sample_starts));
  arrays.push_back(std::move(step_ends));
}

template <class Index>
kernels::EventSpikes<Index> store_events(std::vector<Array>& arrays, Context& context) {
  return {context.store<Index>(std::move(arrays[0])),
          context.store<std::int64_t>(std::move(arrays[1])),
          context.store<std::uint32_t>(std::move(arrays[2]))};
}

}  // namespace

LayoutCost layout_cost(SpikeLayout layout, const kernels::SpikeSizes& size) {
  const std::int64_t slots = product({size.samples, size.steps, size.neurons});
  switch (layout) {
    case SpikeLayout::coo: return {0, 25};
    case SpikeLayout::events:
      return {sum({8 * (size.samples + 1), product({size.samples, size.steps, 4})}),
              needs_wide_events(size.neurons) ? 4 : 2};
    case SpikeLayout::bits: return {sum({slots, 31}) / 32 * 4, 0};
    default: return {slots, 0};
  }
}

std::int64_t count_spikes(const Array& dense) { return spike_count(find_sample_starts(dense)); }

std::vector<Array> encode(SpikeLayout layout, const Array& dense) {
  std::vector<Array> arrays;
  if (layout == SpikeLayout::bits) {
    encode_bits(dense, arrays);
  } else if (layout == SpikeLayout::coo) {
    encode_coo(dense, arrays);
  } else if (needs_wide_events(dense.shape()[2])) {
    encode_events<std::uint32_t>(dense, DType::uint32, arrays);
  } else {
    encode_events<std::uint16_t>(dense, DType::uint16, arrays);
  }
  return arrays;
}

kernels::SpikeRecord store(SpikeLayout layout, std::vector<Array> arrays, Context& context) {
  if (layout == SpikeLayout::bits) {
    return kernels::BitSpikes{context.store<std::uint32_t>(std::move(arrays[0]))};
  }
  if (layout == SpikeLayout::coo) {
    const std::int64_t count = arrays[1].size();
    return kernels::CooSpikes{context.store<std::int64_t>(std::move(arrays[0])),
                              context.store<std::uint8_t>(std::move(arrays[1])), count};
  }
  if (arrays[0].dtype() == DType::uint32) return store_events<std::uint32_t>(arrays, context);
  return store_events<std::uint16_t>(arrays, context);
}

}  // namespace bench::workloads
