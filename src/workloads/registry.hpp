#pragma once

#include "bench/bench.hpp"

namespace bench::workloads {

/// The built-in workloads and then `own`. Throws `std::logic_error` if two share a name.
Workloads registered(const Workloads& own = {});

}  // namespace bench::workloads
