#include "studies/trials.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <set>

#include "runner/axis.hpp"
#include "runner/plan.hpp"

namespace bench::studies {
namespace {

// A trial that stays within these takes a fraction of a second.
constexpr double kMostTrialFlops = 1e9;
constexpr double kMostTrialBytes = 16e6;

// Sizes go up to this or to their default, whichever is larger.
// A Python workload's reference may be slow, and need not say how much work it is.
constexpr std::int64_t kUsualReach = 1024;
constexpr std::int64_t kUsualPythonReach = 32;
constexpr std::int64_t kDrawsPerTrial = 64;

// A workload that asks for the fastest of several algorithms gets one by chance, so all are tried.
constexpr std::int64_t kDrawnChoices = 4;

template <class T>
const T& one_of(const std::vector<T>& values, std::uint64_t bits) {
  return values[bits % values.size()];
}

std::int64_t prime_from(std::int64_t number) {
  const auto is_prime = [](std::int64_t n) {
    for (std::int64_t factor = 2; factor * factor <= n; ++factor) {
      if (n % factor == 0) return false;
    }
    return n >= 2;
  };
  while (!is_prime(number)) ++number;
  return number;
}

bool is_drawn_size(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::integer && parameter.min >= 0 && parameter.sets.empty();
}

std::int64_t reach_of(const Parameter& size, const Description& workload) {
  const std::int64_t least = workload.file.empty() ? kUsualReach : kUsualPythonReach;
  if (size.default_value.empty()) return least;
  const Value usual = runner::parse_axis(size, size.default_value).front();
  return std::max(least, std::get<std::int64_t>(usual));
}

// The least that is allowed, a prime, or a number at or next to a power of two up to `reach`.
std::int64_t odd_size(const Parameter& size, double reach, const Random& random) {
  const auto least = static_cast<std::int64_t>(size.min);
  const double largest = std::max(1.0, std::min(reach, size.max));
  const auto exponents = std::bit_width(static_cast<std::uint64_t>(largest));
  const std::int64_t power = std::int64_t{1} << (random.bits(0) % exponents);
  const std::int64_t prime = prime_from(power + static_cast<std::int64_t>(random.bits(1) % power));
  const std::int64_t drawn =
      one_of<std::int64_t>({least, power - 1, power, power + 1, prime, prime}, random.bits(2));
  return static_cast<std::int64_t>(std::clamp(static_cast<double>(drawn), size.min, size.max));
}

// A choice without a default, such as matmul's dtype, is one that a user's code need not know. It
// may also make another choice void, which must not happen to one that the user has given.
bool draws_unset_choices(const Description& description, const runner::Request& asked) {
  const auto is_outside = [](const Implementation& impl) { return impl.source.has_value(); };
  const auto is_given_choice = [&](const Parameter& parameter) {
    return !parameter.choices.empty() && asked.params.contains(parameter.name);
  };
  return std::ranges::none_of(asked.impls, is_outside) &&
         std::ranges::none_of(description.parameters, is_given_choice);
}

}  // namespace

Trials::Trials(const Workload& workload, runner::Request asked,
               std::vector<Distribution> distributions)
    : workload_(workload),
      description_(workload.describe()),
      asked_(std::move(asked)),
      distributions_(std::move(distributions)) {
  asked_.first_defaults = true;
  asked_.method.stopping = {.warmup_runs = 0, .reps = 1};
  std::set<std::string> given;
  for (const Parameter& parameter : description_.parameters) {
    if (!asked_.params.contains(parameter.name)) continue;
    given.insert(parameter.name);
    given.insert(parameter.sets.begin(), parameter.sets.end());
  }
  for (const Parameter& parameter : description_.parameters) {
    if (is_drawn_size(parameter) && !given.contains(parameter.name)) sizes_.push_back(parameter);
  }
  // A Python workload's sizes have no declared range, and few are meant to be 0.
  for (Parameter& size : sizes_) size.min = description_.file.empty() ? size.min : 1;
}

bool Trials::draws(const Parameter& parameter) {
  return is_drawn_size(parameter) || !parameter.choices.empty();
}

runner::Request Trials::without_sizes(std::uint64_t seed) const {
  runner::Request trial = asked_;
  trial.seed = seed;
  trial.method.distribution = one_of(distributions_, Random(seed, "distribution").bits(0));
  // A choice beyond the last candidate means the last, so short lists need small choices.
  const auto range = one_of<std::uint64_t>({4, 8, 16, 32}, Random(seed, "choice range").bits(0));
  for (std::int64_t i = 0; i < kDrawnChoices; ++i) {
    trial.method.choices.push_back(
        static_cast<std::int64_t>(Random(seed, "choices").bits(i) % range));
  }
  return trial;
}

runner::Request Trials::draw(std::int64_t index) const {
  const runner::Request base = without_sizes((asked_.seed + index) % (1ULL << 63));
  std::optional<runner::Request> cheapest;
  double least_cost = HUGE_VAL;
  std::string refusal;
  double share_of_reach = 1;
  const bool draws_unset = draws_unset_choices(description_, asked_);
  for (std::int64_t attempt = 0; attempt < 2 * kDrawsPerTrial; ++attempt) {
    // A size without a default may clash with a given value. If all draws fail, it is left out.
    const bool draws_all = attempt < kDrawsPerTrial;
    if (attempt == kDrawsPerTrial && cheapest) break;
    const auto random_for = [&](const Parameter& parameter) {
      return Random(base.seed, parameter.name + " " + std::to_string(attempt));
    };
    runner::Request trial = base;
    for (const Parameter& parameter : description_.parameters) {
      const bool is_given = asked_.params.contains(parameter.name);
      if (parameter.is_text() || parameter.kind == Parameter::Kind::flag) continue;
      if (!is_given && parameter.choices.empty()) continue;
      if (!is_given && parameter.default_value.empty() && !draws_unset) continue;
      const auto values =
          runner::parse_axis(parameter, is_given ? asked_.params.at(parameter.name) : "all");
      trial.params[parameter.name] = to_string(one_of(values, random_for(parameter).bits(0)));
    }
    for (const Parameter& size : sizes_) {
      if (!draws_all && size.default_value.empty()) continue;
      const double reach = share_of_reach * static_cast<double>(reach_of(size, description_));
      trial.params[size.name] = std::to_string(odd_size(size, reach, random_for(size)));
    }
    try {
      const double cost = cost_of(trial);
      if (cost <= 1) return trial;
      share_of_reach *= 0.8;
      if (cost < least_cost) std::tie(least_cost, cheapest) = std::pair(cost, trial);
    } catch (const InputError& error) {
      refusal = error.what();
    }
  }
  if (!cheapest) throw InputError(refusal);
  return *cheapest;
}

// As a share of what a trial should cost at most. Throws `InputError` if it is impossible.
double Trials::cost_of(const runner::Request& trial) const {
  const runner::Plan plan = runner::make_plan(workload_, trial);
  const auto job = std::ranges::find_if(plan.jobs, &runner::Job::is_possible);
  const Problem problem = workload_.problem(job->planned.spec.task());
  double bytes = 0;
  for (const ArraySpec& array : problem.arrays)
    bytes += static_cast<double>(byte_count(array.dtype, array.shape));
  return std::max(problem.work.flops * static_cast<double>(problem.cycle) / kMostTrialFlops,
                  bytes / kMostTrialBytes);
}

std::vector<runner::Request> Trials::smaller(const runner::Request& trial, const Parameter& size) {
  if (!trial.params.contains(size.name)) return {};
  const std::int64_t now = std::stoll(trial.params.at(size.name));
  const auto least = static_cast<std::int64_t>(size.min);
  std::set<std::int64_t> values{least, least + 1, now / 2, now - 1};
  for (std::int64_t power = 2; power <= now; power *= 2)
    values.insert({power - 1, power, power + 1, now - power});
  std::vector<runner::Request> trials;
  for (const std::int64_t value : values) {
    if (value < least || value >= now) continue;
    trials.push_back(trial);
    trials.back().params[size.name] = std::to_string(value);
  }
  return trials;
}

}  // namespace bench::studies
