#include "workloads/spikes/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace bench::workloads {
namespace {

using Scores = std::span<const double>;

constexpr double kNearlyBest = 1e-5;

std::int32_t first_best(Scores scores) {
  return static_cast<std::int32_t>(std::max_element(scores.begin(), scores.end()) - scores.begin());
}

// Calls `take(sample, all-activity scores, proportion-weighted scores)` for each sample.
template <class Take>
void score_samples(const SpikeState& state, const std::int32_t* counts, const Take& take) {
  const std::int64_t neurons = state.assignments.size();
  const std::int64_t labels = state.rates.shape()[1];
  const auto* assignments = state.assignments.data<std::int32_t>();
  const auto* proportions = state.proportions.data<float>();
  for (std::int64_t sample = 0; sample < state.labels.size(); ++sample, counts += neurons) {
    std::vector<double> members(labels);
    std::vector<double> plain(labels);
    std::vector<double> weighted(labels);
    for (std::int64_t n = 0; n < neurons; ++n) {
      if (const std::int32_t label = assignments[n]; label >= 0) {
        members[label] += 1;
        plain[label] += counts[n];
        weighted[label] += counts[n] * static_cast<double>(proportions[n * labels + label]);
      }
    }
    for (std::int64_t label = 0; label < labels; ++label) {
      plain[label] /= std::max(members[label], 1.0);
      weighted[label] /= std::max(members[label], 1.0);
    }
    take(sample, plain, weighted);
  }
}

// Fills `rates` and `proportions`, both [neurons, labels].
void update_rates(const SpikeState& state, const std::int32_t* counts, double* rates,
                  double* proportions) {
  const std::int64_t neurons = state.assignments.size();
  const std::int64_t labels = state.rates.shape()[1];
  const auto* old_rates = state.rates.data<float>();
  std::vector<double> samples(labels);
  std::fill_n(rates, neurons * labels, 0);
  for (std::int64_t sample = 0; sample < state.labels.size(); ++sample, counts += neurons) {
    const std::int32_t label = state.labels.data<std::int32_t>()[sample];
    samples[label] += 1;
    for (std::int64_t n = 0; n < neurons; ++n) rates[n * labels + label] += counts[n];
  }
  for (std::int64_t row = 0; row < neurons * labels; row += labels) {
    for (std::int64_t label = 0; label < labels; ++label) {
      const double old = old_rates[row + label];
      double& rate = rates[row + label];
      rate = samples[label] > 0 ? state.alpha * old + rate / samples[label] : old;
    }
    const double total = std::accumulate(rates + row, rates + row + labels, 0.0);
    for (std::int64_t i = row; i < row + labels; ++i)
      proportions[i] = total != 0 ? rates[i] / total : 0;
  }
}

std::vector<std::int32_t> count_dense(const Array& dense) {
  const std::int64_t steps = dense.shape()[1];
  const std::int64_t neurons = dense.shape()[2];
  const auto* slots = dense.data<std::uint8_t>();
  std::vector<std::int32_t> counts(dense.shape()[0] * neurons);
#pragma omp parallel for if (dense.size() > 1 << 18)
  for (std::int64_t sample = 0; sample < dense.shape()[0]; ++sample) {
    std::int32_t* own = &counts[sample * neurons];
    for (std::int64_t row = sample * steps; row < (sample + 1) * steps; ++row) {
      for (std::int64_t n = 0; n < neurons; ++n) own[n] += slots[row * neurons + n];
    }
  }
  return counts;
}

// Rounding may put a label that is nearly as good as the best ahead of it.
void expect_label(Verifier& verifier, const char* output, std::int64_t at, Scores scores) {
  const std::int32_t found = verifier.output(output).data<std::int32_t>()[at];
  const std::int32_t best = first_best(scores);
  const bool near = found >= 0 && found < std::ssize(scores) &&
                    scores[best] - scores[found] <= kNearlyBest * std::abs(scores[best]);
  const double expected = near ? found : best;
  verifier.expect(output, at, {&expected, 1});
}

}  // namespace

void read_out_in_float64(const SpikeState& state, const std::int32_t* counts,
                         const SpikeAnswers& answers) {
  score_samples(state, counts, [&](std::int64_t sample, Scores plain, Scores weighted) {
    answers.all_activity[sample] = first_best(plain);
    answers.proportion_weighting[sample] = first_best(weighted);
  });
  update_rates(state, counts, answers.rates, answers.proportions);
  const std::int64_t labels = state.rates.shape()[1];
  for (std::int64_t n = 0; n < state.assignments.size(); ++n) {
    answers.assignments[n] = first_best(Scores(answers.proportions + n * labels, labels));
  }
}

void verify_spikes(double alpha, Verifier& verifier) {
  const SpikeState state{verifier.input("labels"), verifier.input("assignments"),
                         verifier.input("proportions"), verifier.input("rates"), alpha};
  const std::int64_t neurons = state.assignments.size();
  const std::int64_t labels = state.rates.shape()[1];
  const std::vector<std::int32_t> counts = count_dense(verifier.input("spikes"));
  score_samples(state, counts.data(), [&](std::int64_t sample, Scores plain, Scores weighted) {
    const auto row = counts.begin() + sample * neurons;
    verifier.expect("counts", sample * neurons, std::vector<double>(row, row + neurons));
    expect_label(verifier, "all_activity", sample, plain);
    expect_label(verifier, "proportion_weighting", sample, weighted);
  });

  std::vector<double> rates(neurons * labels);
  std::vector<double> proportions(neurons * labels);
  update_rates(state, counts.data(), rates.data(), proportions.data());
  verifier.expect("rates", 0, rates);
  verifier.expect("proportions", 0, proportions);
  for (std::int64_t n = 0; n < neurons; ++n) {
    expect_label(verifier, "assignments", n, Scores(proportions).subspan(n * labels, labels));
  }
}

}  // namespace bench::workloads
