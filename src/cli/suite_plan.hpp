// A suite's keys are the command line's options, so they mean what those do.
#pragma once

#include <map>
#include <string>

#include "bench/bench.hpp"
#include "cli/options.hpp"
#include "cli/paths.hpp"
#include "runner/plan.hpp"
#include "store/suite_file.hpp"

namespace bench::cli {

Operand suite_operand();

/// The options of `run` that are about the run as a whole. In a suite they go in `defaults`.
Options whole_run_options();

/// `arguments`, and those of the whole run's options that only the suite gives.
Arguments with_whole_run_options(const store::Suite& suite, Arguments arguments);

/// The cases of a suite that pass `--filter`, each once. An option comes from `arguments`, or else
/// from the case, the suite's defaults or `fallbacks`. The suite's files are added to `paths`,
/// and the workloads that its Python files define to `workloads`.
/// Throws `InputError` for any fault in the suite, and otherwise `UnavailableError`.
runner::Plan plan_suite(const store::Suite& suite, Workloads& workloads, const Arguments& arguments,
                        Paths& paths, const std::map<std::string, std::string>& fallbacks = {});

}  // namespace bench::cli
