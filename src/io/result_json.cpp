#include "io/result_json.hpp"

namespace bench::io {
namespace {

template <class Enum>
Enum enum_from(const Json& json) {
  return from_name<Enum>(json.get<std::string>());
}

Json json_of(const Statistics& stats) {
  return {{"median", stats.median},
          {"mean", stats.mean},
          {"std", or_null(stats.std)},
          {"min", stats.min},
          {"max", stats.max},
          {"p25", stats.p25},
          {"p75", stats.p75},
          {"p99", or_null(stats.p99)},
          {"ci95", stats.ci95 ? Json::array({stats.ci95->low, stats.ci95->high}) : Json()},
          {"count", stats.count},
          {"runs_per_sample", stats.runs_per_sample},
          {"samples", stats.samples}};
}

Statistics statistics_from(const Json& json) {
  const Json& ci95 = json.at("ci95");
  return {json.at("median"),
          json.at("mean"),
          optional_from<double>(json.at("std")),
          json.at("min"),
          json.at("max"),
          json.at("p25"),
          json.at("p75"),
          optional_from<double>(json.at("p99")),
          ci95.is_null() ? std::nullopt : std::optional(Interval{ci95.at(0), ci95.at(1)}),
          json.at("count"),
          json.at("runs_per_sample"),
          json.at("samples")};
}

Json json_of(const Check& check) {
  return {{"passed", check.passed},
          {"error", or_null(check.error)},
          {"tolerance", check.tolerance},
          {"coverage", check.coverage}};
}

Json verification_of(const Result& result) {
  const Check* deciding = result.deciding_check();
  Json json = deciding != nullptr ? json_of(*deciding)
                                  : Json{{"passed", nullptr},
                                         {"error", nullptr},
                                         {"tolerance", nullptr},
                                         {"coverage", nullptr}};
  Json& checks = json["checks"] = Json::array();
  for (const Check& check : result.checks) {
    checks.push_back({{"name", check.name}});
    checks.back().update(json_of(check));
  }
  return json;
}

void add_timings(const std::optional<Timings>& timings, Json& json) {
  json["time_s"] = timings ? json_of(timings->time_s) : Json();
  json["host_time_s"] = timings ? json_of(timings->host_time_s) : Json();
  json["stages"] = Json::object();
  if (timings) {
    for (const auto& [name, stats] : timings->stages) json["stages"][name] = json_of(stats);
  }
  json["timer"] = timings ? Json(name_of(timings->timer)) : Json();
  json["runs_per_sample"] = timings ? Json(timings->time_s.runs_per_sample) : Json();
  json["warmup_runs"] = timings ? Json(timings->warmup_runs) : Json();
  json["setup_s"] = timings ? Json(timings->setup_s) : Json();
}

Timings timings_from(const Json& json) {
  Timings timings{statistics_from(json.at("time_s")),
                  statistics_from(json.at("host_time_s")),
                  {},
                  enum_from<Timer>(json.at("timer")),
                  json.at("warmup_runs"),
                  json.at("setup_s")};
  for (const auto& stage : json.at("stages").items()) {
    timings.stages.emplace_back(stage.key(), statistics_from(stage.value()));
  }
  return timings;
}

Metric metric_from(const Json& json) {
  if (json.is_array()) return json.get<std::vector<double>>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  return json.get<double>();
}

Json identity_of(const DeviceInfo& device) {
  return {{"id", device.id}, {"kind", name_of(device.kind)}, {"name", device.name}};
}

}  // namespace

Json json_of(const DeviceInfo& device) {
  Json json = identity_of(device);
  json["memory_bytes"] = device.memory_bytes;
  json["cache_bytes"] = device.cache_bytes > 0 ? Json(device.cache_bytes) : Json();
  if (device.kind == DeviceKind::cpu) {
    json["cpus"] = device.cpus;
    json["usable_threads"] = device.usable_threads;
  } else {
    json["multiprocessors"] = device.multiprocessors;
    json["compute_capability"] = device.compute_capability;
    json["driver"] = device.driver;
  }
  return json;
}

Json json_of(const CaseSpec& spec) {
  Json params = Json::object();
  for (const auto& [name, value] : spec.params.entries()) params[name] = json_of(value);
  const Settings& settings = spec.settings;
  return {{"workload", spec.workload},
          {"impl", name_of(spec.impl)},
          {"params", params},
          {"device", identity_of(spec.device)},
          {"settings",
           {{"threads", or_null(settings.threads)},
            {"cache", name_of(settings.cache)},
            {"clock", name_of(settings.clock)},
            {"transfer", settings.transfer ? Json(name_of(*settings.transfer)) : Json()},
            {"seed", settings.seed},
            {"input", or_null(settings.input)}}}};
}

CaseSpec spec_from(const Json& json) {
  CaseSpec spec;
  spec.workload = json.at("workload");
  spec.impl = enum_from<Impl>(json.at("impl"));
  for (const auto& param : json.at("params").items()) {
    spec.params.set(param.key(), value_from(param.value()));
  }
  const Json& device = json.at("device");
  spec.device.id = device.at("id");
  spec.device.kind = enum_from<DeviceKind>(device.at("kind"));
  spec.device.name = device.at("name");
  const Json& settings = json.at("settings");
  const Json& transfer = settings.at("transfer");
  spec.settings = {optional_from<int>(settings.at("threads")),
                   enum_from<Cache>(settings.at("cache")),
                   enum_from<Clock>(settings.at("clock")),
                   transfer.is_null() ? std::nullopt : std::optional(enum_from<Transfer>(transfer)),
                   settings.at("seed"),
                   optional_from<std::string>(settings.at("input"))};
  return spec;
}

Json json_of(const Result& result) {
  Json json = json_of(result.spec);
  json["status"] = name_of(result.status);
  if (result.status != Status::ok) json["reason"] = result.reason;
  json["verification"] = verification_of(result);
  add_timings(result.timings, json);
  json["work"] = {{"flops", result.work.flops}, {"bytes", result.work.bytes}};
  json["throughput"] = {{"flops_per_s", or_null(result.rate(result.work.flops))},
                        {"bytes_per_s", or_null(result.rate(result.work.bytes))}};
  json["memory_bytes"] = result.memory.device_bytes;
  json["host_memory_bytes"] = result.memory.host_bytes;
  json["metrics"] = Json::object();
  for (const auto& [name, metric] : result.metrics) {
    json["metrics"][name] = std::visit([](const auto& value) { return Json(value); }, metric);
  }
  json["energy"] = nullptr;
  json["warnings"] = result.warnings;
  return json;
}

Result result_from(const Json& json) {
  Result result;
  result.spec = spec_from(json);
  result.status = enum_from<Status>(json.at("status"));
  result.reason = json.value("reason", "");
  for (const Json& check : json.at("verification").at("checks")) {
    result.checks.push_back({check.at("name"), check.at("passed"),
                             optional_from<double>(check.at("error")), check.at("tolerance"),
                             check.at("coverage")});
  }
  if (result.status == Status::ok) result.timings = timings_from(json);
  result.work = {json.at("work").at("flops"), json.at("work").at("bytes")};
  result.memory = {json.at("memory_bytes"), json.at("host_memory_bytes")};
  for (const auto& metric : json.at("metrics").items()) {
    result.metrics[metric.key()] = metric_from(metric.value());
  }
  result.warnings = json.at("warnings");
  return result;
}

Json json_of(const RunContext& context) {
  Json devices = Json::array();
  for (const DeviceInfo& device : context.devices) devices.push_back(json_of(device));
  const HostInfo& host = context.host;
  return {{"version", context.version},
          {"commit", context.commit.empty() ? Json() : Json(context.commit)},
          {"build_type", context.build_type},
          {"compiler", context.compiler},
          {"command", context.command},
          {"date", context.date},
          {"host",
           {{"name", host.name},
            {"os", host.os},
            {"cpu", host.cpu},
            {"simd", host.simd},
            {"usable_threads", host.usable_threads},
            {"memory_bytes", host.memory_bytes}}},
          {"devices", devices},
          {"libraries", context.libraries}};
}

}  // namespace bench::io
