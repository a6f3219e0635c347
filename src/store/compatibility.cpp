#include "store/compatibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "store/field_reader.hpp"
#include "store/field_writer.hpp"
#include "text/parse.hpp"
#include "text/strings.hpp"

namespace bench::store {
namespace {

constexpr std::int64_t kLargestCount = 1'000'000'000'000;

// The first release kept the harness's own figures among the workload's metrics. Scripts may read
// them there, so copies are still written under any of these names that the workload does not use.
Metrics copies_in_metrics(const Result& result) {
  Metrics copies;
  if (const auto& deadline = result.deadline) {
    copies["deadline_s"] = deadline->limit_s;
    copies["deadline_missed_share"] = deadline->missed_share;
  }
  if (const auto& choices = result.choices) {
    copies["choices"] = std::vector<double>(choices->chosen.begin(), choices->chosen.end());
    copies["candidates"] =
        std::vector<double>(choices->candidates.begin(), choices->candidates.end());
  }
  if (const auto& traffic = result.traffic) {
    if (traffic->launches) copies["launches"] = *traffic->launches;
    if (traffic->upload_bytes) copies["upload_bytes"] = *traffic->upload_bytes;
    if (traffic->download_bytes) copies["download_bytes"] = *traffic->download_bytes;
  }
  return copies;
}

// In such a file, a metric that cannot be the harness's is the workload's own, and stays.
template <class T>
std::optional<T> metric_if_valid(const Node& metric) {
  try {
    return metric.is_null() ? std::nullopt : std::optional(read_as<T>(metric));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void take_from_metrics(const Node& metrics, Result& result) {
  const auto limit_s = metric_if_valid<double>(metrics["deadline_s"]);
  const auto missed_share = metric_if_valid<double>(metrics["deadline_missed_share"]);
  if (limit_s && missed_share) result.deadline = {*limit_s, *missed_share};

  const auto chosen = metric_if_valid<std::vector<std::int64_t>>(metrics["choices"]);
  const auto candidates = metric_if_valid<std::vector<std::int64_t>>(metrics["candidates"]);
  if (chosen && candidates) result.choices = {*chosen, *candidates};

  if (result.spec.device.kind == DeviceKind::cpu) return;
  const Traffic traffic{metric_if_valid<std::int64_t>(metrics["launches"]),
                        metric_if_valid<std::int64_t>(metrics["upload_bytes"]),
                        metric_if_valid<std::int64_t>(metrics["download_bytes"])};
  if (traffic.launches || traffic.upload_bytes) result.traffic = traffic;
}

// The first release stored only the text of a reason, of a warning and of the command line.
SkipCause skip_cause_from(const std::string& reason) {
  if (reason == "dry run") return SkipCause::dry_run;
  return reason == "prepared, but not run" ? SkipCause::survey : SkipCause::impossible;
}

void take_from_command(RunContext& context) {
  const bool is_threshold = context.command.size() > 1 && context.command[1] == "threshold";
  if (is_threshold) context.threshold.emplace();
  std::string option;
  for (std::string word : split(join(context.command, "="), '=')) {
    std::ranges::replace(word, '-', '_');
    if (is_threshold && (option == "over" || option == "search")) context.threshold->over = word;
    option = word.starts_with("__") ? word.substr(2) : "";
    if (option.empty()) continue;
    std::erase(context.option_order, option);
    context.option_order.push_back(option);
  }
}

void complete_timings(const Node& node, Result& result) {
  if (result.status != Status::ok) return result.clear_measurements();
  if (!result.timings) node["time_s"]["median"].expected("a number");
  if (node["host_time_s"].is_null()) result.timings->host_time_s = result.timings->time_s;
}

}  // namespace

// Only the median is required. Other figures that are missing come from the samples.
void after_reading(const Node& node, Statistics& stats) {
  if (stats.samples.empty()) stats.samples = {stats.median};
  stats.count = std::clamp(stats.count, std::ssize(stats.samples), kLargestCount);
  stats.runs_per_sample = std::max<std::int64_t>(stats.runs_per_sample, 1);
  std::optional<Statistics> recomputed;
  const auto fill = [&](const char* key, auto figure) {
    if (!node[key].is_null()) return;
    if (!recomputed) recomputed = summarise(stats.samples);
    stats.*figure = *recomputed.*figure;
  };
  fill("mean", &Statistics::mean);
  fill("min", &Statistics::min);
  fill("max", &Statistics::max);
  fill("p25", &Statistics::p25);
  fill("p75", &Statistics::p75);
  if (stats.samples.size() > 1) fill("ci95", &Statistics::ci95);
  if (stats.samples.size() > kMaxStoredSamples) stats.samples = thin(stats.samples);
}

// A domain without a kind is known by its name.
void after_reading(const Node& node, Energy& energy) {
  for (EnergyDomain& domain : energy.domains) {
    if (!node["domains"][domain.name]["kind"].is_null()) continue;
    domain.kind = domain.name.starts_with("dram")      ? DomainKind::dram
                  : domain.name.starts_with("package") ? DomainKind::package
                                                       : DomainKind::gpu;
  }
}

void after_reading(const Node& node, Result& result) {
  complete_timings(node, result);
  if (result.checks.empty() && !node["verification"]["passed"].is_null())
    result.checks.push_back(read_as<Check>(node["verification"]));
  if (result.status != Status::skipped) result.skip_cause.reset();
  if (result.status == Status::skipped && !result.skip_cause)
    result.skip_cause = skip_cause_from(result.reason);
  for (Warning& warning : result.warnings) {
    // The code may also be stale, if someone has edited the message.
    if (!warning.message.starts_with(warning.code + ":"))
      warning.code = warning.message.substr(0, warning.message.find(':'));
  }
  if (!node.json().contains("deadline")) take_from_metrics(node["metrics"], result);
  for (const auto& [name, copy] : copies_in_metrics(result)) {
    const auto found = result.metrics.find(name);
    // They are compared as JSON, since tools such as jq write 0.0 as 0.
    if (found != result.metrics.end() && json_of(found->second) == json_of(copy))
      result.metrics.erase(found);
  }
}

void after_writing(const Result& result, Json& json) {
  for (const auto& [name, copy] : copies_in_metrics(result))
    json["metrics"].emplace(name, json_of(copy));
}

void after_reading(const Node& node, SuitePart& part) {
  if (part.shard_count > kMostShards)
    node["shard_count"].expected(fmt::format("at most {}", kMostShards));
  for (const Node& shard : node["shards"].items()) {
    if (shard.count() < 1 || shard.count() > part.shard_count) shard.expected("1 to shard_count");
  }
}

void after_reading(const Node& node, RunContext& context) {
  if (node["option_order"].is_null()) take_from_command(context);
}

void after_reading(const Node& node, HeatFit& fit) {
  constexpr double kShortestS = 1e-100;
  const auto require_time = [](const Node& tau) {
    if (tau.amount() < kShortestS) tau.expected("above 0");
  };
  if (node["identifiable"].flag() || fit.curve) require_time(node["tau_s"]);
  if (!fit.curve) fit.two_constants.reset();
  if (!fit.two_constants) return;
  require_time(node["two_constants"]["tau1_s"]);
  require_time(node["two_constants"]["tau2_s"]);
}

void after_reading(const Node& node, HeatRun& run) {
  if (run.load_s && !run.ended_by) node["ended_by"].expected("a string");
  if (node["fit"].is_null()) run.fit.reason = "the file has none";
  const Node samples = node["samples"];
  for (std::size_t i = 0; i < run.samples.size(); ++i) {
    if (i > 0 && run.samples[i].time_s < run.samples[i - 1].time_s)
      samples["time_s"][i].expected("after the one before it");
    if (!is_plausible_temperature(run.samples[i].temperature_c))
      samples["temperature_c"][i].expected("from -40 to 150");
  }
}

}  // namespace bench::store
