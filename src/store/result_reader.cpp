#include "store/result_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "files/text_file.hpp"
#include "store/ceilings_json.hpp"
#include "store/result_writer.hpp"
#include "store/sensor_json.hpp"

namespace bench::store {
namespace {

constexpr std::int64_t kLargestCount = 1'000'000'000'000;

// What is missing comes from the samples, or else from the median.
Statistics statistics_from(const Node& node) {
  const double median = node["median"].amount();
  std::vector<double> samples = node["samples"].list(&Node::amount);
  if (samples.empty()) samples = {median};
  Statistics stats = summarise(samples);
  stats.median = median;
  for (const auto& [key, figure] : {std::pair{"mean", &stats.mean},
                                    {"min", &stats.min},
                                    {"max", &stats.max},
                                    {"p25", &stats.p25},
                                    {"p75", &stats.p75}}) {
    *figure = node[key].maybe(&Node::amount).value_or(*figure);
  }
  stats.std = node["std"].maybe(&Node::amount);
  stats.p99 = node["p99"].maybe(&Node::amount);
  if (const Node ci95 = node["ci95"]; !ci95.is_null()) {
    const std::vector<double> ends = ci95.list(&Node::amount);
    if (ends.size() != 2 || ends[0] > ends[1]) ci95.expected("two numbers in order");
    stats.ci95 = {ends[0], ends[1]};
  }
  stats.count = std::clamp(node["count"].or_default(&Node::count), stats.count, kLargestCount);
  stats.runs_per_sample =
      std::max<std::int64_t>(node["runs_per_sample"].or_default(&Node::count), 1);
  stats.rounds = node["rounds"].list(&Node::amount);
  return stats;
}

Timings timings_from(const Node& node) {
  Timings timings;
  timings.time_s = statistics_from(node["time_s"]);
  const Node host = node["host_time_s"];
  timings.host_time_s = host.is_null() ? timings.time_s : statistics_from(host);
  for (const auto& [name, stage] : node["stages"].members())
    timings.stages.emplace_back(name, statistics_from(stage));
  timings.timer = node["timer"].maybe(&Node::choice<Timer>).value_or(Timer::host);
  timings.warmup_runs = node["warmup_runs"].or_default(&Node::count);
  timings.setup_s = node["setup_s"].or_default(&Node::amount);
  return timings;
}

Check check_from(const Node& node) {
  return {node["name"].or_default(&Node::text), node["passed"].flag(),
          node["error"].maybe(&Node::amount), node["tolerance"].or_default(&Node::amount),
          node["coverage"].or_default(&Node::amount)};
}

Metrics metrics_from(const Node& node) {
  Metrics metrics;
  for (const auto& [name, metric] : node.members()) {
    const Json& json = metric.json();
    if (json.is_string()) metrics[name] = metric.text();
    if (json.is_number_integer()) metrics[name] = json.get<std::int64_t>();
    if (json.is_number_float()) metrics[name] = metric.number();
    if (!json.is_array()) continue;
    std::vector<double> values;
    for (const Node& item : metric.items())
      values.push_back(item.maybe(&Node::number).value_or(NAN));
    metrics[name] = std::move(values);
  }
  return metrics;
}

DeviceInfo device_from(const Node& node) {
  DeviceInfo device;
  device.id = node["id"].text();
  device.kind = node["kind"].choice<DeviceKind>();
  device.name = node["name"].or_default(&Node::text);
  device.memory_bytes = node["memory_bytes"].or_default(&Node::count);
  device.cache_bytes = node["cache_bytes"].or_default(&Node::count);
  for (const Node& cpu : node["cpus"].items()) device.cpus.push_back(cpu.small_count());
  device.usable_threads = std::max(node["usable_threads"].or_default(&Node::small_count), 1);
  device.multiprocessors = node["multiprocessors"].or_default(&Node::small_count);
  device.compute_capability = node["compute_capability"].or_default(&Node::text);
  device.driver = node["driver"].or_default(&Node::text);
  if (!node["ceilings"].is_null()) device.ceilings = ceilings_from(node["ceilings"]);
  return device;
}

SuitePart suite_part_from(const Node& node) {
  SuitePart part{node["name"].or_default(&Node::text), node["fingerprint"].or_default(&Node::text),
                 node["shards"].list(&Node::count), node["shard_count"].count(),
                 node["lacks_only_shards"].or_default(&Node::flag)};
  if (part.shard_count > kMostShards)
    node["shard_count"].expected(fmt::format("at most {}", kMostShards));
  for (const Node& shard : node["shards"].items()) {
    if (shard.count() < 1 || shard.count() > part.shard_count) shard.expected("1 to shard_count");
  }
  return part;
}

RunContext context_from(const Node& node) {
  RunContext context;
  context.version = node["version"].or_default(&Node::text);
  context.commit = node["commit"].or_default(&Node::text);
  context.build_type = node["build_type"].or_default(&Node::text);
  context.compiler = node["compiler"].or_default(&Node::text);
  context.command = node["command"].list(&Node::text);
  context.date = node["date"].or_default(&Node::text);
  const Node host = node["host"];
  context.host = {host["name"].or_default(&Node::text),
                  host["os"].or_default(&Node::text),
                  host["cpu"].or_default(&Node::text),
                  host["simd"].or_default(&Node::text),
                  host["usable_threads"].or_default(&Node::small_count),
                  host["memory_bytes"].or_default(&Node::count)};
  for (const Node& device : node["devices"].items()) context.devices.push_back(device_from(device));
  for (const auto& [name, version] : node["libraries"].members())
    context.libraries[name] = version.or_default(&Node::text);
  if (!node["suite"].is_null()) context.suite = suite_part_from(node["suite"]);
  return context;
}

}  // namespace

void require_result_format(const Json& json) {
  if (!json.is_object() || !json.contains("schema_version")) {
    const char* kind = json.contains("benchmarks") ? "is in Google Benchmark's format"
                       : json.contains("cases")    ? "is a suite"
                                                   : "has no schema_version";
    throw InputError(
        fmt::format("it {}, so it is not a result file such as bench writes with -o", kind));
  }
  const Node version = Node(json)["schema_version"];
  if (version.count() > kSchemaVersion) {
    throw InputError(fmt::format(
        "its schema_version is {}, and this bench reads up to {}; use a newer version of bench",
        version.count(), kSchemaVersion));
  }
  if (version.count() < 1) version.expected("at least 1");
  if (!Node(json)["results"].json().is_array()) Node(json)["results"].expected("an array");
}

ResultFile read_result_file(const std::string& path) {
  return parse_result_file(read_text_file(path), path);
}

ResultFile parse_result_file(const std::string& text, const std::string& name) {
  try {
    if (text.starts_with("{\"workload\":"))
      throw InputError("it is JSON Lines, which has no context; save results with -o");
    ResultFile file{name, false, {}, {}, parse_json(text)};
    require_result_format(file.json);
    const Node top(file.json);
    file.complete = top["complete"].flag();
    file.context = context_from(top["context"]);
    for (const Node& result : top["results"].items()) file.results.push_back(result_from(result));
    return file;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", name, error.what()));
  }
}

CaseSpec spec_from(const Node& node) {
  CaseSpec spec;
  spec.workload = node["workload"].text();
  spec.impl = node["impl"].choice<Impl>();
  for (const auto& [name, param] : node["params"].members()) spec.params.set(name, param.value());
  spec.device = device_from(node["device"]);
  const Node settings = node["settings"];
  spec.settings.threads = settings["threads"].maybe(&Node::small_count);
  spec.settings.cache = settings["cache"].maybe(&Node::choice<Cache>).value_or(Cache::warm);
  spec.settings.clock = settings["clock"].maybe(&Node::choice<Clock>).value_or(Clock::device);
  spec.settings.transfer = settings["transfer"].maybe(&Node::choice<Transfer>);
  spec.settings.seed = settings["seed"].or_default(&Node::count);
  spec.settings.input = settings["input"].maybe(&Node::text);
  return spec;
}

Result result_from(const Node& node) {
  Result result;
  result.spec = spec_from(node);
  result.status = node["status"].choice<Status>();
  result.reason = node["reason"].or_default(&Node::text);
  const Node verification = node["verification"];
  for (const Node& check : verification["checks"].items())
    result.checks.push_back(check_from(check));
  if (result.checks.empty() && !verification["passed"].is_null())
    result.checks.push_back(check_from(verification));
  if (result.status == Status::ok) result.timings = timings_from(node);
  result.work = {node["work"]["flops"].or_default(&Node::amount),
                 node["work"]["bytes"].or_default(&Node::amount)};
  result.memory = {node["memory_bytes"].or_default(&Node::count),
                   node["host_memory_bytes"].or_default(&Node::count)};
  result.metrics = metrics_from(node["metrics"]);
  if (result.timings && !node["energy"].is_null()) result.energy = energy_from(node["energy"]);
  if (result.timings && !node["gpu"].is_null()) result.gpu = gpu_from(node["gpu"]);
  if (result.timings && !node["bound"].is_null()) result.bound = bound_from(node["bound"]);
  result.warnings = node["warnings"].list(&Node::text);
  if (!node["context"].is_null())
    result.origin = std::make_shared<RunContext>(context_from(node["context"]));
  return result;
}

}  // namespace bench::store
