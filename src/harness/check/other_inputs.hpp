// Inputs that a kernel is checked on besides those that it was timed on.
#pragma once

#include <optional>

#include "bench/workload.hpp"
#include "model/case_spec.hpp"

namespace bench::harness {

/// Whether an array's values may differ from one run to the next, so that set-up cannot rely on
/// them.
inline bool varies_by_run(const ArraySpec& array) {
  return array.role == Role::input || array.role == Role::in_place;
}

/// A probe with other values for each array that varies by run. Generated inputs are drawn again,
/// with another seed. A file's are halved, as are those that the seed does not affect. Empty if
/// there are none, or if the workload's `probes` replace them.
std::optional<Probe> new_values(const Workload& workload, const CaseSpec& spec,
                                const Arrays& inputs, const std::vector<Probe>& probes);

/// Changes the generated values of the floating-point arrays that vary by run and have no bounds.
void redistribute(Distribution distribution, const Problem& problem, std::uint64_t seed,
                  Arrays& inputs);

}  // namespace bench::harness
