// The rates that a GPU's own clocks and widths allow.
#pragma once

#include <optional>

#include "json/fields.hpp"

namespace bench {

/// What the driver says of a card. A figure that it does not give is 0.
struct GpuFacts {
  double clock_hz = 0;
  double memory_clock_hz = 0;
  int bus_bits = 0;
  int multiprocessors = 0;
  int architecture = 0;  ///< 90 for compute capability 9.0.
};

struct GpuRating {
  double clock_hz = 0;  ///< The multiprocessors' highest, for which the next figure holds.
  double fp32_flops_per_s = 0;
  double bytes_per_s = 0;

  void list_fields(auto& field) {
    field("clock_hz", clock_hz);
    field("fp32_flops_per_s", fp32_flops_per_s);
    field("bytes_per_s", bytes_per_s);
  }
};

/// Empty if a fact is missing.
inline std::optional<GpuRating> rate_gpu(const GpuFacts& card) {
  // A multiprocessor has 64 float32 units from Volta to the A100, and 128 in later cards.
  const int units = card.architecture <= 80 ? 64 : 128;
  // An FMA is two operations, and memory transfers twice in each cycle.
  const GpuRating rating{card.clock_hz, 2 * card.clock_hz * units * card.multiprocessors,
                         2 * card.memory_clock_hz * card.bus_bits / 8};
  if (rating.fp32_flops_per_s <= 0 || rating.bytes_per_s <= 0) return std::nullopt;
  return rating;
}

}  // namespace bench
