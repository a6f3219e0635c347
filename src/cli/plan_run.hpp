#pragma once

#include "bench/bench.hpp"
#include "render/format.hpp"
#include "runner/plan.hpp"
#include "runner/recorder.hpp"

namespace bench::cli {

/// Measures what `recorder` lacks of a plan, a round at a time, and returns the exit code. Whatever
/// stops that, the cases that finished are saved and printed.
int run_plan(const runner::Plan& plan, const Workloads& workloads, runner::Recorder recorder,
             const render::Format& format);

/// Prints the cases without measuring them.
int list_plan(const runner::Plan& plan, const RunContext& context, const render::Format& format);

}  // namespace bench::cli
