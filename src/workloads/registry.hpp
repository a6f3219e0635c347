#pragma once

#include "bench/bench.hpp"

namespace bench::workloads {

Workloads built_in();

/// `first` and then `own`. Throws `InputError` if one has no usable name, or the name of another.
Workloads combined(Workloads first, const Workloads& own);

}  // namespace bench::workloads
