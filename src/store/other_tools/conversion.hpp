// What the readers of other tools' files share.
#pragma once

#include <optional>
#include <string>

#include "json/node.hpp"
#include "model/result.hpp"

namespace bench::store {

/// A result that has only its name so far, on a CPU of that model, which may be unknown.
Result result_on_cpu(std::string name, std::string cpu_model = "");

/// Gives a result its time, as the host's clock measured it.
void set_host_time(Result& result, const Statistics& time_s);

/// What a file says of samples that it does not list.
struct SampleSummary {
  double median = 0;  ///< The mean stands in for it where a tool has none.
  std::int64_t count = 1;
  std::optional<double> mean{};
  std::optional<double> std{};
  std::optional<double> min{};
  std::optional<double> p25{};
  std::optional<double> p75{};
  std::optional<double> max{};
};

/// Quantiles that the summary lacks are estimated from its standard deviation. The quantiles then
/// take the place of the samples, from which comparisons learn how noisy a case is.
Statistics statistics_from(const SampleSummary& summary);

/// The statistics of a list of samples; empty if there is no list, or nothing in it.
std::optional<Statistics> statistics_of_list(const Node& list, std::int64_t runs_per_sample = 1);

/// These three read a value that may be missing.
std::int64_t count_or_one(const Node& node);
std::string text_or_empty(const Node& node);
std::optional<double> amount_if_known(const Node& node);

/// An ISO 8601 time, as "2026-01-31T12:00:00Z". One without a zone is taken to be in UTC. Anything
/// else gives an empty string.
std::string utc_date(const std::string& text);

}  // namespace bench::store
