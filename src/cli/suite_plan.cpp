#include "cli/suite_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "cli/own_code.hpp"
#include "external/implementations.hpp"
#include "files/path_list.hpp"
#include "model/identity.hpp"
#include "model/workloads.hpp"
#include "runner/axis.hpp"
#include "runner/selection.hpp"
#include "runner/sweep.hpp"
#include "text/strings.hpp"
#include "text/suggest.hpp"

namespace bench::cli {
namespace {

const Option* find_option(const Options& options, const std::string& name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found != options.end() ? &*found : nullptr;
}

[[noreturn]] void refuse_key(const char* kind, const std::string& name, const Options& known) {
  std::vector<std::string> names;
  for (const Option& option : known) names.push_back(option.name);
  throw InputError(fmt::format("unknown {} '{}'; {}", kind, name, suggest(name, names)));
}

// Null and false remove a value that the defaults gave.
void apply_key(const store::Suite& suite, const Option& option, const store::SuiteValue& value,
               Arguments& arguments) {
  arguments.options.erase(option.name);
  if (value.empty()) return;
  std::string text = join(value, ",");
  if (value.size() > 1 && !option.is_list && option.name != "choices")
    throw InputError(fmt::format("'{}' takes one value, not a list", option.name));
  if (text.empty()) throw InputError(fmt::format("'{}' needs a value", option.name));
  if (option.value_name.empty() && text != "true") {
    if (text == "false") return;
    throw InputError(fmt::format("'{}' must be true or false, not '{}'", option.name, text));
  }
  if (option.value_name == "FILE" || option.value_name == "DIR")
    text =
        option.is_list ? join(split_paths(text, suite.folder), ",") : path_from(suite.folder, text);
  if (option.name == "impl") text = join(external::split_implementations(text, suite.folder), ",");
  arguments.options[option.name] = text;
}

template <class Step>
void within(const store::Suite& suite, const std::string& place, const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, {}: {}", suite.name, place, error.what()));
  }
}

// Adds the workload to `workloads` the first time.
const Workload& workload_in_file(const store::Suite& suite, const store::SuiteEntry& entry,
                                 const std::string& path, const Arguments& arguments,
                                 Workloads& workloads) {
  for (const auto& workload : workloads) {
    if (workload->describe().file == path) return *workload;
  }
  Arguments tools;
  for (const store::SuiteKeys* keys : {&suite.defaults.options, &entry.options}) {
    for (const auto& [name, value] : *keys) {
      if (!value.empty()) tools.options[name] = value.front();
    }
  }
  for (const auto& [name, text] : arguments.options) tools.options[name] = text;
  return *workloads.emplace_back(open_workload_file(path, read_tools(tools)));
}

const Workload& workload_of(const store::Suite& suite, const store::SuiteEntry& entry,
                            const Arguments& arguments, Workloads& workloads) {
  const std::optional<std::string>& name =
      entry.workload ? entry.workload : suite.defaults.workload;
  if (name && is_workload_file(*name))
    return workload_in_file(suite, entry, path_from(suite.folder, *name), arguments, workloads);
  if (const Workload* found = name ? find_workload(workloads, *name) : nullptr) return *found;
  std::vector<std::string> names;
  for (const auto& workload : workloads) names.push_back(workload->describe().name);
  if (name)
    throw InputError(fmt::format("unknown workload '{}'; {}", *name, suggest(*name, names)));
  for (const auto& [key, value] : entry.options) {
    if (!closest(key, {"workload"}).empty()) refuse_key("key", key, {{"workload", "", ""}});
  }
  throw InputError("'workload' is missing; choose from " + join(names, ", "));
}

// What may stand beside "params", for suggestions.
Options known_keys(const Options& parameters) {
  return Options{{"workload", "", ""}, {"params", "", ""}} + setting_options() + method_options() +
         whole_run_options() + parameters;
}

void check_keys(const store::SuiteEntry& entry, const Options& parameters) {
  for (const auto& [name, value] : entry.params) {
    if (entry.options.contains(name)) throw InputError(fmt::format("'{}' is given twice", name));
    if (find_option(parameters, name) != nullptr) continue;
    if (find_option(known_keys({}), name) != nullptr)
      throw InputError(fmt::format("'{}' is an option, so it goes beside 'params'", name));
    refuse_key("parameter", name, parameters);
  }
  const Options known = known_keys(parameters);
  for (const auto& [name, value] : entry.options) {
    if (find_option(known, name) == nullptr) refuse_key("key", name, known);
  }
}

// A default parameter applies to the workloads that have it.
Arguments arguments_of(const store::Suite& suite, const store::SuiteEntry& entry,
                       const Description& workload, Arguments arguments) {
  check_keys(entry, parameter_options(workload));
  for (const Option& option : whole_run_options()) {
    if (entry.options.contains(option.name))
      throw InputError(
          fmt::format("'{}' is for the whole run, so it goes in 'defaults'", option.name));
  }
  const Options options = parameter_options(workload) + setting_options() + method_options();
  for (const store::SuiteKeys* keys :
       {&suite.defaults.options, &suite.defaults.params, &entry.options, &entry.params}) {
    for (const auto& [name, value] : *keys) {
      if (const Option* option = find_option(options, name))
        apply_key(suite, *option, value, arguments);
    }
  }
  return arguments;
}

// The parts of a method that two entries for the same case must agree on, since it runs only once.
auto asks_for(const Method& method) {
  return std::tie(method.stopping.deadline_s, method.save_input, method.save_output,
                  method.energy_window_s);
}

class PlanBuilder {
 public:
  // The error for a missing device is thrown last, since a mistake later in the suite matters more.
  void add(const Workload& workload, const runner::Request& request) {
    try {
      runner::Plan part = runner::make_partial_plan(workload, request);
      plan_.sysfs_root = part.sysfs_root;
      for (const DeviceInfo& device : part.devices) {
        if (std::ranges::count(plan_.devices, device.id, &DeviceInfo::id) == 0)
          plan_.devices.push_back(device);
      }
      for (runner::Job& job : part.jobs) {
        const auto [first, is_new] =
            places_.try_emplace(full_name(job.planned.spec), plan_.jobs.size());
        if (is_new) {
          plan_.jobs.push_back(std::move(job));
        } else if (job.planned.spec.impl != plan_.jobs[first->second].planned.spec.impl) {
          throw InputError("'" + first->first +
                           "' is already in the suite, with another file, interpreter or flags; "
                           "give each its own name");
        } else if (asks_for(job.method) != asks_for(plan_.jobs[first->second].method)) {
          throw InputError(
              "'" + first->first +
              "' is already in the suite, with another deadline, file to save or energy option");
        } else if (job.method.ceilings) {
          plan_.jobs[first->second].method.ceilings = true;
        }
      }
      runner::limit_cases(static_cast<double>(plan_.jobs.size()));
    } catch (const UnavailableError&) {
      if (!missing_) missing_ = std::current_exception();
    }
  }

  runner::Plan take() {
    if (missing_) std::rethrow_exception(missing_);
    return std::move(plan_);
  }

 private:
  runner::Plan plan_;
  std::map<std::string, std::size_t> places_;
  std::exception_ptr missing_;
};

}  // namespace

Operand suite_operand() {
  return {"SUITE", "A JSON file, or one of " + join(store::installed_suite_names(), ", ")};
}

Options whole_run_options() {
  return Options{{"filter", "TEXT", "Only the cases that have these words, as in 'matmul m=64'",
                  "Cases"},
                 {"shard", "I/N", "Only the Ith of N parts, counted from 1", "Cases"},
                 {"resume", "", "Keep the cases that the --out file already has", "Cases"}} +
         output_options();
}

Arguments with_whole_run_options(const store::Suite& suite, Arguments arguments) {
  within(suite, "defaults", [&] {
    for (const Option& option : whole_run_options()) {
      const auto value = suite.defaults.options.find(option.name);
      if (value != suite.defaults.options.end() && !arguments.has(option.name))
        apply_key(suite, option, value->second, arguments);
    }
  });
  arguments.invocation.label = arguments.get("label");
  return arguments;
}

runner::Plan plan_suite(const store::Suite& suite, Workloads& workloads, const Arguments& arguments,
                        Paths& paths, const std::map<std::string, std::string>& fallbacks) {
  // A fault on the command line is not the suite's. But --impl may name a function of its files.
  Arguments general = arguments;
  const auto has_file = [](const store::SuiteEntry& entry) {
    return is_workload_file(entry.workload.value_or(""));
  };
  if (has_file(suite.defaults) || std::ranges::any_of(suite.cases, has_file))
    general.options.erase("impl");
  read_request({}, general);
  if (std::ssize(suite.cases) > runner::kMostCases) {
    throw InputError(fmt::format("{} has {} cases, and a run may have at most {}", suite.name,
                                 suite.cases.size(), runner::kMostCases));
  }
  paths.reads("SUITE", suite.name);
  const auto place = [](std::size_t i) { return fmt::format("case {}", i + 1); };
  std::vector<const Workload*> chosen;
  std::map<std::string, const Workload*> by_name;
  Options parameters;
  for (const store::SuiteEntry& entry : suite.cases) {
    within(suite, place(chosen.size()), [&] {
      const Workload* workload = &workload_of(suite, entry, arguments, workloads);
      chosen.push_back(workload);
      const auto [first, is_new] = by_name.try_emplace(workload->describe().name, workload);
      if (first->second != workload)
        throw InputError("two of the suite's workloads are called " + first->first +
                         "; rename a file");
      if (is_new) parameters = parameters + parameter_options(workload->describe());
    });
  }
  within(suite, "defaults", [&] { check_keys(suite.defaults, parameters); });

  PlanBuilder builder;
  for (std::size_t i = 0; i < suite.cases.size(); ++i) {
    within(suite, place(i), [&] {
      const Description description = chosen[i]->describe();
      Arguments own = arguments_of(suite, suite.cases[i], description, {fallbacks, {}, {}, {}});
      const Arguments overrides = without_parameters(description, arguments);
      for (const auto& [name, text] : overrides.options) own.options[name] = text;
      paths.add_arrays(description, own);
      builder.add(*chosen[i], read_request(description, own));
    });
  }
  runner::Plan plan = builder.take();
  if (arguments.has("filter")) runner::filter(plan, arguments.get("filter"));
  plan.require_a_possible_case();
  return plan;
}

}  // namespace bench::cli
