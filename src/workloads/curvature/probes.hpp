#pragma once

#include <cstdint>

#include "bench/workload.hpp"
#include "kernels/curvature/schedule.hpp"

namespace bench::workloads {

/// Vectors v of this shape that move only the first layer's parameters, whose share of the product
/// is otherwise too small to miss. Their values all shrink when rounded to 11 bits, so the errors
/// of a kernel that does that add up and do not cancel.
Array first_layer_directions(const kernels::Network& network, const Shape& shape,
                             const Random& random);

/// Changes usual weights so that each recurrent layer remembers for dozens of steps. With the usual
/// ones it forgets within three, so a kernel could cut the sequence into independent pieces.
void lengthen_memory(const kernels::Network& network, Array& weights);

}  // namespace bench::workloads
