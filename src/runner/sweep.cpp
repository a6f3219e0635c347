#include "runner/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "harness/memory.hpp"
#include "runner/axis.hpp"
#include "runner/input_file.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

// Larger files are read once only, by the worker, after it has checked that they fit in memory.
constexpr std::int64_t kLargestReadAhead = 128 << 20;

struct Axis {
  std::string name;
  std::vector<std::string> targets;  // The stored parameters that it sets.
  std::vector<Value> values;
  bool given = false;
};

const std::string& default_of(const Parameter& parameter, const Description& description,
                              const Request& request) {
  const bool replaced =
      request.method.survey && description.survey->defaults.contains(parameter.name);
  return replaced ? description.survey->defaults.at(parameter.name) : parameter.default_value;
}

// A shorthand comes before its targets, which override it only if they have values.
std::vector<Axis> axes_of(const Description& description, const Request& request) {
  std::vector<Axis> axes;
  for (const Parameter& parameter : description.parameters) {
    const auto typed = request.params.find(parameter.name);
    Axis axis{parameter.name, parameter.sets, {}, typed != request.params.end()};
    std::erase_if(axis.targets, [&](const auto& name) { return request.params.contains(name); });
    if (parameter.sets.empty()) axis.targets = {parameter.name};
    if (!axis.given && parameter.default_value.empty() && parameter.kind != Parameter::Kind::flag) {
      continue;
    }
    axis.values = parse_axis(
        parameter, axis.given ? typed->second : default_of(parameter, description, request));
    if (!axis.given && (request.first_defaults || request.needs_one_case())) axis.values.resize(1);
    axes.push_back(std::move(axis));
  }
  return axes;
}

Params combination(const Description& description, const std::vector<Axis>& axes,
                   const Shape& position) {
  Params params;
  for (const Parameter& parameter : description.parameters) {
    if (parameter.sets.empty()) params.set(parameter.name, {});
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    for (const std::string& target : axes[i].targets)
      params.set(target, axes[i].values[position[i]]);
  }
  return params;
}

void adopt_file(const Workload& workload, const arrays::NpzReader& file,
                const std::vector<Axis>& axes, Params& params) {
  const Params typed = params;
  workload.adopt(file, params);
  for (const Axis& axis : axes) {
    for (const std::string& target : axis.targets) {
      if (!axis.given || params.at(target) == typed.at(target)) continue;
      const std::string found = params.is_null(target) ? "whose arrays take its place"
                                                       : fmt::format("where {} is {}", target,
                                                                     to_string(params.at(target)));
      throw InputError(fmt::format("{} {} conflicts with {}, {}", flag_name(axis.name),
                                   to_string(typed.at(target)), file.path(), found));
    }
  }
}

// Finds the faults that any device would meet: sizes that overflow, and bad arrays in the file.
void check_problem(const Workload& workload, const Description& description, Point& point,
                   const arrays::NpzReader* file, bool read_values) {
  CaseSpec spec;
  spec.workload = description.name;
  if (!description.impls.empty()) spec.impl = description.impls.back();
  spec.params = point.params;
  spec.device.kind = description.devices.front();
  try {
    const Problem problem = workload.problem(spec.task());
    harness::memory_need(problem, spec, Method{});
    if (file == nullptr) return;
    const std::int64_t bytes = check_input_shapes(*file, problem);
    point.input_arrays = compare_arrays(*file, problem);
    if (read_values && bytes <= kLargestReadAhead) read_inputs(*file, problem);
  } catch (const ImpossibleCase&) {
    return;  // That is for this device and implementation alone, and planning will meet it again.
  }
}

// Adds each distinct combination of the axes, for one file or for generated inputs.
void add_points(const Workload& workload, const Description& description,
                const std::vector<Axis>& axes, const std::optional<std::string>& input,
                std::vector<Point>& points) {
  Shape lengths;
  for (const Axis& axis : axes) lengths.push_back(std::ssize(axis.values));
  std::optional<arrays::NpzReader> file;
  if (input) file.emplace(*input);
  std::set<Params::Entries> seen;
  for (std::int64_t i = 0; i < product(lengths); ++i) {
    Point point{combination(description, axes, coordinates(i, lengths)), input};
    if (file) adopt_file(workload, *file, axes, point.params);
    try {
      workload.resolve(point.params);
      check_problem(workload, description, point, file ? &*file : nullptr, i == 0);
    } catch (const ImpossibleCase& error) {
      point.impossible = error.what();
    }
    if (seen.insert(point.params.entries()).second) points.push_back(std::move(point));
  }
}

}  // namespace

std::vector<Point> expand_sweep(const Workload& workload, const Request& request) {
  const Description description = workload.describe();
  const std::vector<Axis> axes = axes_of(description, request);
  auto count = static_cast<double>(request.impls.size() * request.caches.size() *
                                   std::max<std::size_t>(request.inputs.size(), 1));
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  limit_cases(count);

  std::vector<Point> points;
  std::set<std::string> seen;
  if (request.inputs.empty()) add_points(workload, description, axes, std::nullopt, points);
  for (const std::string& input : request.inputs) {
    if (seen.insert(input).second) add_points(workload, description, axes, input, points);
  }
  return points;
}

void limit_cases(double count) {
  if (count <= kMostCases) return;
  throw InputError(fmt::format("the axes multiply to {:.0f} cases, and a run may have at most {}",
                               count, kMostCases));
}

}  // namespace bench::runner
