// Computes counts[n], the sum over time of one sample's spikes at neuron n, for each of the layouts
// in spikes.hpp. Memory bandwidth bounds the speed.
//
// A dense or bit record is read as a sequence of lines. A line is a whole number of rows (time
// steps) and also a whole number of bytes, so a given position is the same neuron in every line.
// Lines can therefore be added as vectors, into 8-bit or 4-bit counters that are flushed before
// they can overflow.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "kernels/common/cpu_parallel.hpp"
#include "kernels/spikes/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spikes/cpu_counts.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little, "words of bits are read as bytes");

using Bytes = hn::CappedTag<std::uint8_t, 64>;
using Vector = hn::Vec<Bytes>;
constexpr std::int64_t kLanes = hn::MaxLanes(Bytes());
constexpr std::int64_t kMostLines = 255;
constexpr std::int64_t kPrefetchBytes = 4096;

// A sample divided into lines. `rest` is the range of slots left for scalar code: those that do not
// fill a line, and any line so near the end of the record that a vector load would overrun it.
struct Fold {
  std::int64_t line_slots;
  Range lines;
  std::int64_t first_slot;
  Range rest;
};

Fold fold(const SpikeSizes& size, std::int64_t sample, std::int64_t slots_per_byte) {
  const std::int64_t shortest = std::lcm(size.neurons, slots_per_byte);
  const std::int64_t line =
      shortest * std::max<std::int64_t>(1, 2 * kLanes * slots_per_byte / shortest);
  const std::int64_t slots = size.steps * size.neurons;
  const std::int64_t safe = (size.samples - sample) * slots - (kLanes + 1) * slots_per_byte;
  const std::int64_t lines = std::clamp<std::int64_t>(safe, 0, slots) / line;
  return {line, {0, lines}, sample * slots, {sample * slots + lines * line, (sample + 1) * slots}};
}

template <class Slots>
void count_rest(const Slots& record, Range rest, std::int64_t neurons, std::int32_t* counts) {
  for (std::int64_t row = rest.begin; row < rest.end; row += neurons) {
    for (std::int64_t n = 0; n < neurons; ++n) counts[n] += record.at(row + n);
  }
}

// Adds the counters for the positions `places` of a line to the counts of the matching neurons.
void add_counters(const std::uint8_t* counters, Range places, std::int64_t neurons,
                  std::int32_t* counts) {
  for (std::int64_t at = places.begin; at < places.end;) {
    const std::int64_t neuron = at % neurons;
    const std::int64_t run = std::min(neurons - neuron, places.end - at);
    for (std::int64_t i = 0; i < run; ++i) counts[neuron + i] += counters[at - places.begin + i];
    at += run;
  }
}

void count_dense(DenseSpikes record, const SpikeSizes& size, std::int64_t sample,
                 std::int32_t* counts) {
  constexpr std::int64_t kStrip = 4096;
  const Bytes d;
  const Fold folded = fold(size, sample, 1);
  const Range line{0, folded.line_slots};
  for (std::int64_t s = 0; s < line.pieces(kStrip); ++s) {
    const Range strip = line.piece(kStrip, s);
    const std::int64_t ahead = ceil_div(kPrefetchBytes, strip.length()) * folded.line_slots;
    for (std::int64_t batch = 0; batch < folded.lines.pieces(kMostLines); ++batch) {
      const Range lines = folded.lines.piece(kMostLines, batch);
      HWY_ALIGN std::array<std::uint8_t, kStrip> counters;
      std::fill_n(counters.begin(), round_up(strip.length(), kLanes), 0);
      for (std::int64_t l = lines.begin; l < lines.end; ++l) {
        const std::uint8_t* from =
            record.slots + folded.first_slot + l * folded.line_slots + strip.begin;
        for (std::int64_t at = 0; at < strip.length(); at += kLanes) {
          hwy::Prefetch(from + at + ahead);
          hn::Store(hn::Add(hn::Load(d, &counters[at]), hn::LoadU(d, from + at)), d, &counters[at]);
        }
      }
      add_counters(counters.data(), strip, size.neurons, counts);
    }
  }
  count_rest(record, folded.rest, size.neurons, counts);
}

// Counts the set bits at each bit position of a column that is one vector wide and at most 255
// lines long. `counters` receives one byte for each position, in the order of the bits.
HWY_INLINE void count_bit_column(const std::uint8_t* from, std::int64_t line_bytes,
                                 std::int64_t lines, std::uint8_t* counters) {
  constexpr std::int64_t kMostInHalfAByte = 15;
  const Bytes d;
  const std::int64_t ahead = ceil_div(kPrefetchBytes, std::min(line_bytes, 256L)) * line_bytes;
  Vector totals[8];
  for (Vector& total : totals) total = hn::Zero(d);
  for (; lines > 0; lines -= kMostInHalfAByte) {
    Vector halves[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (std::int64_t l = std::min(lines, kMostInHalfAByte); l > 0; --l, from += line_bytes) {
      hwy::Prefetch(from + ahead);
      hwy::Prefetch(from + ahead + 64);
      const Vector bits = hn::LoadU(d, from);
      const Vector lowest = hn::Set(d, 0x11);
      halves[0] = hn::Add(halves[0], hn::And(bits, lowest));
      halves[1] = hn::Add(halves[1], hn::And(hn::ShiftRight<1>(bits), lowest));
      halves[2] = hn::Add(halves[2], hn::And(hn::ShiftRight<2>(bits), lowest));
      halves[3] = hn::Add(halves[3], hn::And(hn::ShiftRight<3>(bits), lowest));
    }
    for (int bit = 0; bit < 4; ++bit) {
      totals[bit] = hn::Add(totals[bit], hn::And(halves[bit], hn::Set(d, 0x0F)));
      totals[bit + 4] = hn::Add(totals[bit + 4], hn::ShiftRight<4>(halves[bit]));
    }
  }
  HWY_ALIGN std::uint8_t by_bit[8][kLanes];
  for (int bit = 0; bit < 8; ++bit) hn::Store(totals[bit], d, by_bit[bit]);
  for (std::int64_t lane = 0; lane < kLanes; ++lane) {
    for (int bit = 0; bit < 8; ++bit) counters[8 * lane + bit] = by_bit[bit][lane];
  }
}

void count_bits(BitSpikes record, const SpikeSizes& size, std::int64_t sample,
                std::int32_t* counts) {
  const Fold folded = fold(size, sample, 8);
  const std::int64_t line_bytes = folded.line_slots / 8;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(record.words) + folded.first_slot / 8;
  const std::int64_t shift = folded.first_slot % 8;  // A sample may start within a byte.
  for (std::int64_t batch = 0; batch < folded.lines.pieces(kMostLines); ++batch) {
    const Range lines = folded.lines.piece(kMostLines, batch);
    for (std::int64_t at = 0; 8 * at - shift < folded.line_slots; at += kLanes) {
      std::array<std::uint8_t, 8 * kLanes> counters;
      count_bit_column(bytes + lines.begin * line_bytes + at, line_bytes, lines.length(),
                       counters.data());
      const std::int64_t first = 8 * at - shift;
      const Range places{std::max<std::int64_t>(first, 0),
                         std::min(first + 8 * kLanes, folded.line_slots)};
      add_counters(counters.data() + (places.begin - first), places, size.neurons, counts);
    }
  }
  count_rest(record, folded.rest, size.neurons, counts);
}

}  // namespace bench::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::kernels::cpu {

HWY_EXPORT(count_dense);
HWY_EXPORT(count_bits);

namespace {

void add(DenseSpikes record, const SpikeSizes& size, std::int64_t sample, std::int32_t* counts) {
  HWY_DYNAMIC_DISPATCH(count_dense)(record, size, sample, counts);
}

void add(BitSpikes record, const SpikeSizes& size, std::int64_t sample, std::int32_t* counts) {
  HWY_DYNAMIC_DISPATCH(count_bits)(record, size, sample, counts);
}

// The indices are sorted, so a binary search finds a sample's spikes without reading the sample
// index of each one.
void add(CooSpikes record, const SpikeSizes& /*size*/, std::int64_t sample, std::int32_t* counts) {
  const std::int64_t* samples = record.samples();
  const auto [begin, end] = std::equal_range(samples, samples + record.count, sample);
  const std::int64_t* neurons = record.neurons();
  for (std::int64_t i = begin - samples; i < end - samples; ++i)
    counts[neurons[i]] += record.values[i];
}

template <class Index>
void add(EventSpikes<Index> record, const SpikeSizes& /*size*/, std::int64_t sample,
         std::int32_t* counts) {
  const std::int64_t end = record.sample_starts[sample + 1];
#pragma GCC unroll 4
  for (std::int64_t i = record.sample_starts[sample]; i < end; ++i) ++counts[record.neurons[i]];
}

}  // namespace

void count_sample(const SpikeRecord& record, const SpikeSizes& size, std::int64_t sample,
                  std::int32_t* counts) {
  std::fill_n(counts, size.neurons, 0);
  std::visit([&](const auto& layout) { add(layout, size, sample, counts); }, record);
}

}  // namespace bench::kernels::cpu
#endif
