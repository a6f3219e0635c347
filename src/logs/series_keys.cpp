#include "logs/series_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/errors.hpp"
#include "logs/names.hpp"

namespace bench::logs {
namespace {

constexpr std::size_t kMostTakingTurns = 32;

std::size_t count_distinct(const std::vector<std::string>& values) {
  return std::set<std::string_view>(values.begin(), values.end()).size();
}

// Such as 0, 1, 2, 0, 1, 2. A few rows may be missing.
bool takes_turns(const std::vector<std::string>& values) {
  const std::size_t period = count_distinct(values);
  if (period < 2 || period > kMostTakingTurns || values.size() < 4 * period) return false;
  std::size_t repeated = 0;
  for (std::size_t i = period; i < values.size(); ++i) {
    if (values[i] == values[i - period] && values[i] != values[i - 1]) ++repeated;
  }
  return 10 * repeated >= 9 * (values.size() - period);
}

// An "index" may also count the rows, so its values must recur.
bool is_identifier(const Column& column) {
  const std::vector<std::string> names{"index", "idx",      "id",     "uuid", "pcibusid",
                                       "gpuid", "gpuindex", "gpuidx", "host", "hostname"};
  const std::size_t distinct = count_distinct(column.sample);
  const std::string name = letters_and_digits(column.name);
  return name == "device" || (std::ranges::count(names, name) > 0 && distinct > 0 &&
                              distinct * distinct <= column.sample.size());
}

// The mean difference in temperature between samples that are this many apart.
double mean_step_c(const std::vector<HeatSample>& samples, std::size_t apart) {
  const std::size_t stride = samples.size() / 20'000 * 2 + 1;  // A long log is only sampled.
  double total = 0;
  double count = 0;
  for (std::size_t i = apart; i < samples.size(); i += stride, ++count)
    total += std::abs(samples[i].temperature_c - samples[i - apart].temperature_c);
  return total / count;
}

// Whether many samples were taken at about the time of the one before.
bool come_in_bunches(const std::vector<HeatSample>& samples) {
  const double mean_s =
      (samples.back().time_s - samples.front().time_s) / static_cast<double>(samples.size());
  std::size_t close = 0;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (samples[i].time_s - samples[i - 1].time_s < mean_s / 4) ++close;
  }
  return 3 * close > samples.size();
}

}  // namespace

Candidates series_keys(const Candidates& columns) {
  Candidates possible = those_that(columns, is_identifier);
  for (const Column* column : columns) {
    if (!names_a_temperature(column->name) &&
        !names_another_quantity(column->name + column->unit) && takes_turns(column->sample))
      possible.push_back(column);
  }
  Candidates keys;
  std::vector<std::string> series;  // What the keys so far say of each row.
  for (const Column* column : possible) {
    std::vector<std::string> finer = column->sample;
    for (std::size_t i = 0; i < std::min(finer.size(), series.size()); ++i)
      finer[i] += "\n" + series[i];
    if (!keys.empty() &&
        (finer.size() != series.size() || count_distinct(finer) <= count_distinct(series)))
      continue;
    keys.push_back(column);
    series = std::move(finer);
  }
  return keys;
}

// One sensor's neighbouring samples are more alike than those further apart.
void refuse_interleaving(const std::vector<HeatSample>& samples) {
  const std::size_t most = std::min(kMostTakingTurns, samples.size() / 8);
  if (most < 2) return;
  const double noise_c = come_in_bunches(samples) ? 0.5 : 3;
  const double step_c = mean_step_c(samples, 1);
  for (std::size_t series = 2; series <= most; ++series) {
    if (step_c < 3 * mean_step_c(samples, series) + noise_c) continue;
    throw InputError(
        fmt::format("its rows seem to take turns among {} sensors; choose one with --where "
                    "COLUMN=VALUE, or log a column 'index'",
                    series));
  }
}

}  // namespace bench::logs
