#include "store/other_tools/conversion.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <ctime>

namespace bench::store {

Result result_on_cpu(std::string name, std::string cpu_model) {
  Result result;
  result.spec.workload = std::move(name);
  result.spec.device.id = name_of(DeviceKind::cpu);
  result.spec.device.name = std::move(cpu_model);
  return result;
}

void set_host_time(Result& result, const Statistics& time_s) {
  result.timings.emplace();
  result.timings->time_s = result.timings->host_time_s = time_s;
}

Statistics statistics_from(const SampleSummary& summary) {
  constexpr double kQuartileInSigmas = 0.6745;
  constexpr double kLargestRelativeStd = 10;
  const double median = summary.median;
  const double relative_std =
      median > 0 ? std::min(summary.std.value_or(0) / median, kLargestRelativeStd) : 0;
  // Times are taken to be log-normal, so that no estimate is negative.
  const auto estimate = [&](double sigmas) { return median * std::exp(sigmas * relative_std); };
  const double min = summary.min.value_or(estimate(-1));
  const double max = summary.max.value_or(estimate(1));
  const double p25 = summary.p25.value_or(std::max(estimate(-kQuartileInSigmas), min));
  const double p75 = summary.p75.value_or(std::min(estimate(kQuartileInSigmas), max));

  const bool knows_scatter = summary.std || (summary.p25 && summary.p75);
  std::vector<double> quantiles{median};
  if (knows_scatter && summary.count >= 3) quantiles = {min, median, max};
  if (knows_scatter && summary.count > 5) quantiles = {min, p25, median, p75, max};
  Statistics stats = summarise(quantiles);
  stats.count = knows_scatter ? std::max<std::int64_t>(summary.count, 1) : 1;
  stats.mean = summary.mean.value_or(median);
  stats.std = stats.count > 1 ? summary.std : std::nullopt;
  stats.ci95.reset();
  if (stats.count < 2) return stats;
  stats.min = min;
  stats.p25 = p25;
  stats.p75 = p75;
  stats.max = max;
  // The interval of a median, as the notches of a box plot give it.
  const double half_width = 1.58 * std::abs(p75 - p25) / std::sqrt(stats.count);
  stats.ci95 = {std::max(median - half_width, 0.0), median + half_width};
  return stats;
}

std::optional<Statistics> statistics_of_list(const Node& list, std::int64_t runs_per_sample) {
  std::vector<double> samples;
  for (const Node& item : list.items()) samples.push_back(item.amount());
  return samples.empty() ? std::nullopt : std::optional(summarise(samples, runs_per_sample));
}

std::int64_t count_or_one(const Node& node) {
  return node.is_null() ? 1 : std::max<std::int64_t>(node.count(), 1);
}

std::string text_or_empty(const Node& node) { return node.is_null() ? "" : node.text(); }

std::optional<double> amount_if_known(const Node& node) {
  return node.is_null() ? std::nullopt : std::optional(node.amount());
}

std::string utc_date(const std::string& text) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) rest = strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &parts);
  if (rest == nullptr) return "";
  rest += std::strspn(rest, ".0123456789");  // A fraction of a second.
  std::tm zone{};
  if (*rest != '\0' && strptime(rest, "%z", &zone) == nullptr) return "";
  const std::time_t moment = timegm(&parts) - zone.tm_gmtoff;
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&moment, &parts));
  return date.data();
}

}  // namespace bench::store
