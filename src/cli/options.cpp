#include "cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/own_code.hpp"
#include "cli/plot_file.hpp"
#include "files/path_list.hpp"
#include "runner/axis.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

constexpr int kMostThreads = 1024;
constexpr double kEnergyWindowS = 2;
constexpr double kShortestEnergyWindowS = 0.1;
constexpr std::int64_t kMostRounds = 1000;
constexpr std::int64_t kMostRuns = 10'000'000;

Option option_for(const Parameter& parameter) {
  constexpr std::array kValueNames{"N", "X", "NAME", "TEXT", "", "FILE"};
  std::string help = parameter.help;
  if (!parameter.choices.empty()) help += ": " + join(parameter.choices, ", ");
  if (!parameter.default_value.empty()) help += " [" + parameter.default_value + "]";
  const bool is_axis = !parameter.is_text() && parameter.kind != Parameter::Kind::flag;
  return {parameter.name, kValueNames.at(static_cast<std::size_t>(parameter.kind)), help,
          "Parameters", is_axis};
}

std::vector<Value> axis(const Arguments& arguments, const Parameter& parameter) {
  const auto found = arguments.options.find(parameter.name);
  if (found == arguments.options.end()) return {};
  return runner::parse_axis(parameter, found->second);
}

template <class Enum>
void read_choices(const Arguments& arguments, const char* name, std::vector<Enum>& choices) {
  const std::vector<Value> values =
      axis(arguments, {.name = name, .kind = Parameter::Kind::choice, .choices = names_of<Enum>()});
  if (!values.empty()) choices.clear();
  for (const Value& value : values) choices.push_back(from_name<Enum>(to_string(value)));
}

std::vector<std::string> cost_names(const std::vector<Cost>& costs) {
  std::vector<std::string> names;
  names.reserve(costs.size());
  for (const Cost cost : costs) names.push_back(name_of(cost));
  return names;
}

Method read_method(const Arguments& arguments) {
  using Text = const std::string&;
  Method method;
  StoppingRule& rule = method.stopping;
  with_option(arguments, "warmup",
              [&](Text text) { rule.warmup_runs = parse_integer(text, 0, kMostRuns); });
  with_option(arguments, "reps", [&](Text text) { rule.reps = parse_integer(text, 1, kMostRuns); });
  with_option(arguments, "target_error",
              [&](Text text) { rule.target_error = parse_percentage(text); });
  with_option(arguments, "max_time", [&](Text text) { rule.max_time_s = parse_duration(text); });
  with_option(arguments, "timeout", [&](Text text) { method.timeout_s = parse_duration(text); });
  with_option(arguments, "deadline", [&](Text text) { rule.deadline_s = parse_duration(text); });
  with_option(arguments, "rounds",
              [&](Text text) { method.rounds = parse_integer(text, 1, kMostRounds); });
  with_option(arguments, "choices", [&](Text text) {
    for (const std::string& item : split(text, ','))
      method.choices.push_back(parse_integer(item, 0, INT32_MAX));
  });
  with_option(arguments, "save_input", [&](Text text) { method.save_input = text; });
  with_option(arguments, "save_output", [&](Text text) { method.save_output = text; });
  if (arguments.has("energy")) method.energy_window_s = kEnergyWindowS;
  with_option(arguments, "energy_window", [&](Text text) {
    method.energy_window_s = parse_duration(text);
    if (*method.energy_window_s < kShortestEnergyWindowS)
      throw InputError(text + " is too short for a counter; give at least 100ms");
  });
  method.verify = !arguments.has("no_verify");
  method.ceilings = arguments.has("ceilings");
  method.profile = arguments.has("profile");
  method.sysfs_root = read_sysfs_root(arguments);
  return method;
}

// A deadline needs plain runs that the host times, so options that change those are refused.
void apply_deadline(const Description& workload, const Arguments& arguments,
                    runner::Request& request) {
  const auto refuse = [](const std::string& other) {
    throw InputError(
        "--deadline times 1,000 or more plain runs by the host's clock, so it cannot go with " +
        other);
  };
  if (arguments.has("clock") && request.clock != Clock::host) refuse("--clock device");
  if (request.method.profile) refuse("--profile");
  if (request.method.survey) refuse(flag_name(workload.survey->name));
  request.clock = Clock::host;
  if (auto& reps = request.method.stopping.reps) reps = std::max(*reps, kFewestDeadlineRuns);
}

}  // namespace

Options operator+(Options first, const Options& second) {
  for (const Option& option : second) {
    if (!option.yields_to_parameter || std::ranges::count(first, option.name, &Option::name) == 0)
      first.push_back(option);
  }
  return first;
}

Options only(const Options& options, const std::vector<std::string>& names) {
  Options kept;
  for (const std::string& name : names)
    kept.push_back(*std::ranges::find(options, name, &Option::name));
  return kept;
}

void reword(Options& options, const std::string& name, std::string help) {
  std::ranges::find(options, name, &Option::name)->help = std::move(help);
}

Options declared_options(const Description& workload) {
  Options options;
  for (const Parameter& parameter : workload.parameters) options.push_back(option_for(parameter));
  return options;
}

Options parameter_options(const Description& workload) {
  Options options = declared_options(workload);
  if (const auto& survey = workload.survey)
    options.push_back({survey->name, "", survey->help, "Parameters"});
  return options;
}

Options setting_options() {
  return Options{
             {"device", "LIST", "cpu, cpu:0-3+8, cpu:big, cpu:little, cuda:N, all [cpu and cuda:0]",
              "Cases", true},
             {"impl", "LIST",
              "Files (.py, .cpp, .cu, .so), or built in: tuned, baseline, reference, all [tuned]",
              "Cases", true},
             {"threads", "N", "CPU threads [all that affinity and quota allow]", "Cases", true},
             {"cache", "LIST", "warm, or cold to evict it before each run [warm]", "Cases", true},
             {"transfer", "LIST",
              "Also time copies to and from a GPU: none, pinned, pageable [none]", "Cases", true},
             {"clock", "NAME", "device, or host to include launching and waiting [device]",
              "Cases"},
             {"seed", "N", "Seed of the generated inputs [0]", "Cases"},
             {"input", "FILE",
              "Take the inputs and their sizes from an .npz file. Several are a sweep", "Cases",
              true}} +
         tool_options();
}

Options setting_options(const Description& workload) {
  Options options = setting_options();
  if (!workload.file.empty())
    reword(options, "impl",
           "This file's bench_ functions, without that prefix, or other files [all]");
  return options;
}

Options case_options(const Description& workload) {
  return declared_options(workload) + setting_options(workload);
}

Options method_options() {
  return {
      {"warmup", "N", "Warm-up runs [until timings settle]", "Measuring"},
      {"reps", "N", "Samples [until --target-error or --max-time]", "Measuring"},
      {"target_error", "PCT", "How well the median must be known [1%]", "Measuring"},
      {"max_time", "TIME", "Time allowed for each case, in us, ms or s [3s]", "Measuring"},
      {.name = "timeout",
       .value_name = "TIME",
       .help = "Fail a case that takes longer [at least 120s, and more for more work]",
       .group = "Measuring",
       .yields_to_parameter = true},
      {"rounds", "N", "Measure every case this many times, in fresh processes [1]", "Measuring"},
      {"deadline", "TIME", "Exit 1 if the host clock's p99 over 1,000 or more runs is longer",
       "Measuring"},
      {"energy", "", "Also measure the energy of a run", "Measuring"},
      {"energy_window", "TIME", "How long to measure it for; implies --energy [2s]", "Measuring"},
      {"ceilings", "", "Also say which limit of its device bounds each case", "Measuring"},
      {"no_verify", "", "Do not check the answer", "Measuring"},
      {"profile", "", "List a GPU's kernels or a CPU's stages, and mark runs for Nsight or perf",
       "Measuring"},
      {"choices", "N,...", "Take the algorithms of an earlier result's choices.chosen",
       "Measuring"},
      sysfs_option(),
      {"save_input", "FILE", "Write one case's inputs as .npz", "Output"},
      {"save_output", "FILE", "Write one case's outputs as .npz", "Output"}};
}

Options output_options() {
  return {format_option(result_formats()),
          out_option(),
          plot_option("the results"),
          label_option(),
          {"dry_run", "", "List the cases and their memory needs", "Output"}};
}

Option out_option(const std::string& help) { return {"out", "FILE", help, "Output", false, 'o'}; }

Option label_option() {
  return {.name = "label",
          .value_name = "TEXT",
          .help = "A name for this run in its results, such as a commit",
          .group = "Output",
          .yields_to_parameter = true};
}

Option by_option(const std::string& group, const std::vector<Cost>& costs) {
  return {"by", "NAME", "What to compare: " + join(cost_names(costs), ", ") + " [time]", group};
}

Option sysfs_option() { return {"sysfs_root", "DIR", "Where sysfs is mounted [/sys]"}; }

Arguments without_parameters(const Description& workload, Arguments arguments) {
  for (const Option& option : parameter_options(workload)) arguments.options.erase(option.name);
  return arguments;
}

runner::Request read_request(const Description& workload, const Arguments& arguments) {
  using Text = const std::string&;
  runner::Request request;
  for (const Parameter& parameter : workload.parameters) {
    with_option(arguments, parameter.name,
                [&](Text text) { request.params[parameter.name] = text; });
  }
  with_option(arguments, "device", [&](Text text) { request.devices = split(text, ','); });
  read_choices(arguments, "cache", request.caches);
  read_choices(arguments, "transfer", request.transfers);
  for (const Value& count : axis(arguments, {.name = "threads", .min = 1, .max = kMostThreads})) {
    request.threads.push_back(static_cast<int>(std::get<std::int64_t>(count)));
  }
  with_option(arguments, "clock", [&](Text text) { request.clock = from_name<Clock>(text); });
  with_option(arguments, "seed",
              [&](Text text) { request.seed = parse_integer(text, 0, INT64_MAX); });
  with_option(arguments, "input", [&](Text text) {
    request.inputs = split_paths(text);
    if (std::ranges::count(request.inputs, "") > 0) throw InputError("a file's name is missing");
  });
  request.method = read_method(without_parameters(workload, arguments));
  request.method.survey = workload.survey && arguments.has(workload.survey->name);
  if (request.method.survey && !request.method.save_output.empty()) {
    throw InputError(flag_name(workload.survey->name) +
                     " runs nothing, so --save-output has nothing to save");
  }
  if (request.method.energy_window_s && std::ranges::count(request.caches, Cache::cold) > 0)
    throw InputError(
        "--energy cannot go with --cache cold: a counter cannot leave out the evictions");
  if (request.method.stopping.deadline_s) apply_deadline(workload, arguments, request);
  read_code(workload, without_parameters(workload, arguments), request);
  return request;
}

std::vector<Distribution> read_distributions(Arguments arguments) {
  arguments.options.emplace("distribution", "all");
  std::vector<Distribution> distributions;
  read_choices(arguments, "distribution", distributions);
  return distributions;
}

Cost read_by(const Arguments& arguments, const std::vector<Cost>& costs) {
  const std::vector<Value> by = axis(
      arguments, {.name = "by", .kind = Parameter::Kind::choice, .choices = cost_names(costs)});
  if (by.size() > 1) throw InputError("--by takes one value, not a list");
  return by.empty() ? Cost::time : from_name<Cost>(to_string(by.front()));
}

std::string read_sysfs_root(const Arguments& arguments) {
  return arguments.get("sysfs_root", kDefaultSysfsRoot);
}

}  // namespace bench::cli
