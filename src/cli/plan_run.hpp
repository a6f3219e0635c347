#pragma once

#include <optional>

#include "bench/bench.hpp"
#include "cli/plot_file.hpp"
#include "render/format.hpp"
#include "runner/plan.hpp"
#include "runner/recorder.hpp"

namespace bench::cli {

/// Measures what `recorder` lacks of a plan, a round at a time, and returns the exit code. Whatever
/// stops that, the cases that finished are saved, printed and drawn.
int run_plan(const runner::Plan& plan, const Workloads& workloads, runner::Recorder recorder,
             const render::Format& format, const std::optional<PlotFile>& plot);

/// Prints the cases without measuring them.
int list_plan(const runner::Plan& plan, const RunContext& context, const render::Format& format);

}  // namespace bench::cli
