// The options that say what to measure and how: their declarations, and their meaning.
#pragma once

#include <vector>

#include "bench/workload.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "model/cost.hpp"
#include "runner/request.hpp"
#include "text/strings.hpp"

namespace bench::cli {

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

/// Those called `names`, in that order.
Options only(const Options& options, const std::vector<std::string>& names);

/// Gives one of `options` other help, for a command in which it has another default.
void reword(Options& options, const std::string& name, std::string help);

/// The workload's parameters.
Options declared_options(const Description& workload);

/// The workload's parameters and its survey.
Options parameter_options(const Description& workload);

/// The options that choose the cases of any workload.
Options setting_options();
Options setting_options(const Description& workload);

/// The workload's parameters, and the options that choose its cases.
Options case_options(const Description& workload);

/// The options that say how cases are measured.
Options method_options();

/// The options that say where results go.
Options output_options();

/// The costs that the harness can measure for a workload.
inline const std::vector<Cost> kMeteredCosts{Cost::time, Cost::energy};

Option label_option();
Option out_option(const std::string& help = "Also write the results as JSON");
Option by_option(const std::string& group, const std::vector<Cost>& costs = kMeteredCosts);
Option sysfs_option();

/// Calls `use` with the option's text, if it was given, and puts its name before any complaint.
template <class Use>
void with_option(const Arguments& arguments, const std::string& name, const Use& use) {
  if (!arguments.has(name)) return;
  try {
    use(arguments.options.at(name));
  } catch (const InputError& error) {
    throw InputError(flag_name(name) + ": " + error.what());
  }
}

/// The options that are not the workload's own.
Arguments without_parameters(const Description& workload, Arguments arguments);

// These throw `InputError`, naming the option.
runner::Request read_request(const Description& workload, const Arguments& arguments);
std::vector<Distribution> read_distributions(Arguments arguments);
Cost read_by(const Arguments& arguments, const std::vector<Cost>& costs = kMeteredCosts);
std::string read_sysfs_root(const Arguments& arguments);

}  // namespace bench::cli
