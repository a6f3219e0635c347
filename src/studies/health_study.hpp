#pragma once

#include <functional>
#include <string>

#include "model/result_file.hpp"
#include "runner/monitor.hpp"

namespace bench::studies {

struct HealthSettings {
  /// For the whole study. The load gets what the ceilings leave of it, but at least half.
  double duration_s = 60;
  std::string sysfs_root;
};

/// Measures the ceilings of each of the context's devices in turn, and then loads them all at once.
/// `save` is given the incomplete record every few seconds. If the user interrupts, the record that
/// is returned is incomplete too.
ResultFile study_health(const RunContext& context, const HealthSettings& settings,
                        runner::Monitor& monitor,
                        const std::function<void(const ResultFile&)>& save);

}  // namespace bench::studies
