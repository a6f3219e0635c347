#include "harness/check/other_inputs.hpp"

#include <algorithm>
#include <cmath>

#include "harness/check/values.hpp"
#include "harness/prepared_case.hpp"

namespace bench::harness {
namespace {

bool may_be_scaled(const ArraySpec& array) {
  return varies_by_run(array) && !array.bounds && !holds_integers(array.dtype);
}

Array halved(const Array& array) {
  Array half = resized(array, array.shape());
  with_real_values(half, [](auto values) {
    for (auto& value : values) value /= 2;
  });
  return half;
}

bool replace_every_input(const std::vector<Probe>& probes, const Problem& problem) {
  return std::ranges::any_of(probes, [&](const Probe& probe) {
    return std::ranges::all_of(problem.arrays, [&](const ArraySpec& array) {
      return array.role != Role::input || probe.inputs.contains(array.name);
    });
  });
}

// No distribution turns a positive value negative, so most inputs stay in their function's domain.
double redistributed(Distribution distribution, double value, double largest, double chance) {
  switch (distribution) {
    case Distribution::generated: return value;
    case Distribution::positive: return std::abs(value);
    case Distribution::clustered: return 0.99 * largest + 0.01 * value;
    case Distribution::sparse: return chance < 0.1 ? value : 0;
    case Distribution::wide: return std::ldexp(value, -static_cast<int>(20 * chance));
    case Distribution::small: return std::ldexp(value, -20);
    case Distribution::large: return std::ldexp(value, 10);
  }
  return value;
}

}  // namespace

std::optional<Probe> new_values(const Workload& workload, const CaseSpec& spec,
                                const Arrays& inputs, const std::vector<Probe>& probes) {
  const Case task = spec.task();
  const Problem problem = workload.problem(task);
  if (replace_every_input(probes, problem)) return std::nullopt;
  Probe probe{"new values", problem.tolerance, {}};
  for (const ArraySpec& array : problem.arrays) {
    if (spec.settings.input || !varies_by_run(array)) continue;
    const Random random(~task.seed, array.name);
    probe.inputs.emplace(array.name, generate_input(workload, task, array, random));
  }
  const bool has_changed = std::ranges::any_of(probe.inputs, [&](const auto& drawn) {
    return !std::ranges::equal(drawn.second.bytes(), inputs.at(drawn.first).bytes());
  });
  for (const ArraySpec& array : problem.arrays) {
    if (!has_changed && may_be_scaled(array))
      probe.inputs.insert_or_assign(array.name, halved(inputs.at(array.name)));
  }
  if (probe.inputs.empty()) return std::nullopt;
  return probe;
}

void redistribute(Distribution distribution, const Problem& problem, std::uint64_t seed,
                  Arrays& inputs) {
  for (const ArraySpec& array : problem.arrays) {
    if (distribution == Distribution::generated || !may_be_scaled(array)) continue;
    const Random random(seed, "distribution of " + array.name);
    Array changed = resized(inputs.at(array.name), array.file_shape());
    with_real_values(changed, [&]<class T>(std::span<T> values) {
      double largest = 0;
      for (const T value : values) {
        if (std::isfinite(value)) largest = std::max<double>(largest, std::abs(value));
      }
      for (std::int64_t i = 0; i < std::ssize(values); ++i)
        values[i] =
            static_cast<T>(redistributed(distribution, values[i], largest, random.uniform(i)));
    });
    inputs.at(array.name) = resized(changed, array.shape);
  }
}

}  // namespace bench::harness
