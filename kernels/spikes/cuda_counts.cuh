// The device code with which one block adds a part of one sample to a histogram of spikes per
// neuron, for each of the layouts in spikes.hpp.
//
// A dense or bit record is read as a sequence of lines. A line is a whole number of rows (time
// steps) and also a whole number of words, so a given position is the same neuron in every line,
// however the rows are aligned. A thread therefore sums one column of words in packed counters, and
// touches the histogram only to flush them. The sparse layouts add one spike at a time.
//
// The event layout is bound by the atomics in shared memory, and the others by memory bandwidth.
#pragma once

#include <cstdint>

#include "kernels/common/cuda_launch.cuh"
#include "kernels/spikes/spikes.hpp"

namespace bench::kernels::cuda {

/// The size of a block that counts a sparse layout.
inline constexpr int kSparseThreads = 128;

struct Span {
  std::int64_t begin;
  std::int64_t end;
};

/// The work of one block: the `part`th of `parts` equal pieces of a sample.
struct Share {
  SpikeSizes size;
  std::int64_t sample;
  int part;
  int parts;

  __device__ Span of(Span whole) const {
    if (parts == 1) return whole;
    const std::int64_t length = whole.end - whole.begin;
    return {whole.begin + length * part / parts, whole.begin + length * (part + 1) / parts};
  }
};

/// Calls `visit(i)` for the items at either end of `span` that do not fill an aligned word of
/// `kPerWord` items, and returns the range of whole words between them. The block must have at
/// least 2 * `kPerWord` threads.
template <int kPerWord, class Visit>
__device__ Span whole_words(Span span, const Visit& visit) {
  const std::int64_t head_end = min(span.end, (span.begin + kPerWord - 1) / kPerWord * kPerWord);
  const std::int64_t tail_begin = max(head_end, span.end / kPerWord * kPerWord);
  const int t = threadIdx.x;
  const std::int64_t i = t < kPerWord ? span.begin + t : tail_begin + t - kPerWord;
  if (i < (t < kPerWord ? head_end : span.end)) visit(i);
  return {head_end / kPerWord, tail_begin / kPerWord};
}

/// Sixteen 8-bit counters, one for each byte of a 16-byte word.
struct ByteCounters {
  using Word = uint4;
  static constexpr int kSlots = 16;
  static constexpr int kBatch = 8;  // The number of loads in flight at once.

  __device__ void add(const Word (&words)[kBatch]) {
#pragma unroll
    for (const Word& word : words) {
      sums[0] += word.x;
      sums[1] += word.y;
      sums[2] += word.z;
      sums[3] += word.w;
    }
  }
  __device__ void finish() {}
  __device__ unsigned at(int slot) const { return sums[slot / 4] >> (slot % 4 * 8) & 0xFF; }

  unsigned sums[4] = {};
};

/// Thirty-two 8-bit counters, one for each bit of a word. They are bit-sliced: the `i`th word holds
/// bit `i` of each. A tree of carry-save adders then takes two instructions for each word that it
/// adds (the Harley-Seal method).
struct BitCounters {
  using Word = unsigned;
  static constexpr int kSlots = 32;
  static constexpr int kLevels = 4;
  static constexpr int kBatch = 1 << kLevels;

  __device__ void add(Word (&words)[kBatch]) {
#pragma unroll
    for (int level = 0; level < kLevels; ++level) {
#pragma unroll
      for (int i = 0; i < kBatch / 2; ++i) {
        if (i >= kBatch >> (level + 1)) continue;
        const unsigned first = words[2 * i];
        const unsigned second = words[2 * i + 1];
        words[i] = (first & second) | ((first | second) & sums[level]);
        sums[level] ^= first ^ second;
      }
    }
#pragma unroll
    for (int level = kLevels; level < 8; ++level) {
      sums[level] ^= words[0];
      words[0] &= ~sums[level];
    }
  }

  /// Transposes the 8 x 8 bits in each byte of the words, so that each counter is a byte.
  __device__ void finish() {
    constexpr unsigned kLowBits[] = {0x55555555, 0x33333333, 0x0F0F0F0F};
#pragma unroll
    for (int n = 0; n < 3 * 8; ++n) {
      const int distance = 1 << n / 8;
      const int i = n % 8;
      if ((i & distance) != 0) continue;
      const unsigned low = kLowBits[n / 8];
      const unsigned first = sums[i];
      const unsigned second = sums[i | distance];
      sums[i] = (first & low) | (second << distance & ~low);
      sums[i | distance] = (first >> distance & low) | (second & ~low);
    }
  }
  __device__ unsigned at(int slot) const {
    return __byte_perm(sums[slot % 8], 0, 0x4440 + slot / 8);
  }

  unsigned sums[8] = {};
};

template <class Counters, class Slots, class Add>
__device__ void count_folded(Slots record, const void* data, const Share& share, const Add& add) {
  using Word = typename Counters::Word;
  constexpr int kLinesAtOnce = 255 / Counters::kBatch * Counters::kBatch;
  const auto neurons = static_cast<unsigned>(share.size.neurons);
  const std::int64_t slots = share.size.steps * neurons;
  const Span words = whole_words<Counters::kSlots>(
      share.of({share.sample * slots, (share.sample + 1) * slots}),
      [&](std::int64_t slot) { add(static_cast<unsigned>(slot % neurons), record.at(slot)); });

  // The shortest line has neurons / gcd(neurons, kSlots) words, and kSlots is a power of two.
  const unsigned shortest = neurons / min(neurons & -neurons, unsigned{Counters::kSlots});
  const unsigned line = shortest * max(1U, blockDim.x / shortest);
  const std::int64_t length = words.end - words.begin;
  for (std::int64_t column = threadIdx.x; column < min(std::int64_t{line}, length);
       column += blockDim.x) {
    const Word* next = static_cast<const Word*>(data) + words.begin + column;
    for (std::int64_t left = (length - column + line - 1) / line; left > 0; left -= kLinesAtOnce) {
      // `neuron` has the same value in every iteration, but is recomputed to hide that from the
      // compiler. Otherwise it would keep the addresses of all the neurons in registers, and have
      // none left for the loads in flight.
      const std::int64_t word = next - static_cast<const Word*>(data);
      auto neuron =
          static_cast<unsigned>((word * Counters::kSlots - share.sample * slots) % neurons);
      Counters counters;
      const int lines = left < kLinesAtOnce ? static_cast<int>(left) : kLinesAtOnce;
      for (int done = 0; done < lines;
           done += Counters::kBatch, next += std::int64_t{line} * Counters::kBatch) {
        Word batch[Counters::kBatch];
#pragma unroll
        for (int i = 0; i < Counters::kBatch; ++i) {
          batch[i] = done + i < lines ? __ldg(next + std::uint64_t{line} * unsigned(i)) : Word{};
        }
        counters.add(batch);
      }
      counters.finish();
#pragma unroll
      for (int slot = 0; slot < Counters::kSlots; ++slot) {
        add(neuron, counters.at(slot));
        if (++neuron == neurons) neuron = 0;
      }
    }
  }
}

template <class Add>
__device__ void count_share(DenseSpikes record, const Share& share, const Add& add) {
  count_folded<ByteCounters>(record, record.slots, share, add);
}

template <class Add>
__device__ void count_share(BitSpikes record, const Share& share, const Add& add) {
  count_folded<BitCounters>(record, record.words, share, add);
}

/// Returns the index of a sample's first spike. The whole warp searches together, with each lane
/// probing one position in each round. Each probe costs a read of memory, so the first round's lie
/// ever further either side of where the spike would be if all samples had equally many.
__device__ inline std::int64_t first_spike(CooSpikes record, std::int64_t sample,
                                           std::int64_t samples) {
  const int lane = threadIdx.x % 32;
  const auto guess =
      static_cast<std::int64_t>(static_cast<double>(record.count) * sample / samples);
  std::int64_t probe = lane < 16 ? guess - (32 << (15 - lane)) : guess + (32 << (lane - 16));
  Span span{0, record.count};
  while (span.begin < span.end) {
    probe = max(span.begin, min(probe, span.end - 1));
    const int before = __popc(__ballot_sync(kWholeWarp, __ldg(record.samples() + probe) < sample));
    const std::int64_t below = __shfl_sync(kWholeWarp, probe, before - 1);
    const std::int64_t above = __shfl_sync(kWholeWarp, probe, before);
    span = {before > 0 ? below + 1 : span.begin, before < 32 ? above : span.end};
    probe = span.begin + (span.end - span.begin) * (2 * lane + 1) / 64;
  }
  return span.begin;
}

// The indices are sorted, so a search finds a sample's spikes without reading the sample index of
// each one.
template <class Add>
__device__ void count_share(CooSpikes record, const Share& share, const Add& add) {
  constexpr int kBatch = 8;
  __shared__ std::int64_t bounds[2];
  if (threadIdx.x < 64) {
    const std::int64_t bound =
        first_spike(record, share.sample + threadIdx.x / 32, share.size.samples);
    if (threadIdx.x % 32 == 0) bounds[threadIdx.x / 32] = bound;
  }
  __syncthreads();
  const Span own = share.of({bounds[0], bounds[1]});
  // A neuron's index fits in the low half of its 64 bits.
  const auto* neurons =
      reinterpret_cast<const unsigned*>(record.neurons() + own.begin + threadIdx.x);
  const std::uint8_t* values = record.values + own.begin + threadIdx.x;
  for (std::int64_t left = own.end - own.begin - threadIdx.x; left > 0;
       left -= kBatch * kSparseThreads) {
    const auto present = static_cast<int>(min(left, std::int64_t{kBatch * kSparseThreads}));
    unsigned neuron[kBatch];
    unsigned value[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      neuron[i] = i * kSparseThreads < present ? __ldg(neurons + 2 * i * kSparseThreads) : 0;
      value[i] = i * kSparseThreads < present ? __ldg(values + i * kSparseThreads) : 0;
    }
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      if (value[i] != 0) add(neuron[i], value[i]);
    }
    neurons += 2 * kBatch * kSparseThreads;
    values += kBatch * kSparseThreads;
  }
}

template <class Index, class Add>
__device__ void count_share(EventSpikes<Index> record, const Share& share, const Add& add) {
  constexpr int kPerWord = sizeof(uint4) / sizeof(Index);
  constexpr int kBatch = 4;
  constexpr int kBits = 8 * sizeof(Index);
  const Span words = whole_words<kPerWord>(
      share.of({record.sample_starts[share.sample], record.sample_starts[share.sample + 1]}),
      [&](std::int64_t i) { add(record.neurons[i], 1); });
  const uint4* next = reinterpret_cast<const uint4*>(record.neurons) + words.begin + threadIdx.x;
  for (std::int64_t left = words.end - words.begin - threadIdx.x; left > 0;
       left -= kBatch * kSparseThreads, next += kBatch * kSparseThreads) {
    const auto present = static_cast<int>(min(left, std::int64_t{kBatch * kSparseThreads}));
    uint4 batch[kBatch];
#pragma unroll
    for (int b = 0; b < kBatch; ++b)
      batch[b] = b * kSparseThreads < present ? __ldg(next + b * kSparseThreads) : uint4{};
#pragma unroll
    for (int b = 0; b < kBatch && b * kSparseThreads < present; ++b) {
      const unsigned parts[] = {batch[b].x, batch[b].y, batch[b].z, batch[b].w};
#pragma unroll
      for (int i = 0; i < kPerWord; ++i)
        add(static_cast<Index>(parts[i * kBits / 32] >> (i * kBits % 32)), 1);
    }
  }
}

}  // namespace bench::kernels::cuda
