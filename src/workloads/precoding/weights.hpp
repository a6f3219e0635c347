#pragma once

#include <string>

#include "bench/array.hpp"
#include "kernels/precoding/graph_network.hpp"
#include "kernels/precoding/precoding.hpp"

namespace bench::workloads {

inline constexpr std::int64_t kWidestLayer = 1024;
inline constexpr std::size_t kMostLayers = 64;

struct PrecodingWeights {
  kernels::GraphNetwork network;
  kernels::Normalisation normalisation;

  /// The features' width, and then each layer's.
  [[nodiscard]] Shape widths() const;

  /// The arrays as a file has them.
  [[nodiscard]] Arrays by_name() const;
};

/// Reads an .npz file, from which the widths come too. Throws an `InputError` that names the array
/// that is missing or misshapen.
PrecodingWeights read_weights(const std::string& path);

/// Seeded weights, with the published normalisation.
PrecodingWeights random_weights(const Shape& widths, std::uint64_t seed);

}  // namespace bench::workloads
