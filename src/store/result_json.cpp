#include "store/result_json.hpp"

#include "store/ceilings_json.hpp"
#include "store/sensor_json.hpp"

namespace bench::store {
namespace {

Json json_of(const Statistics& stats) {
  Json json{{"median", stats.median},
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
  if (!stats.rounds.empty()) json["rounds"] = stats.rounds;
  return json;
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
  json["ceilings"] = device.ceilings ? ceilings_json(*device.ceilings) : Json();
  return json;
}

Json json_of(const CaseSpec& spec) {
  const Settings& settings = spec.settings;
  return {{"workload", spec.workload},
          {"impl", name_of(spec.impl)},
          {"params", bench::json_of(spec.params.entries())},
          {"device", identity_of(spec.device)},
          {"settings",
           {{"threads", or_null(settings.threads)},
            {"cache", name_of(settings.cache)},
            {"clock", name_of(settings.clock)},
            {"transfer", settings.transfer ? Json(name_of(*settings.transfer)) : Json()},
            {"seed", settings.seed},
            {"input", or_null(settings.input)}}}};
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
  json["bound"] = result.bound ? bound_json(*result.bound) : Json();
  json["memory_bytes"] = result.memory.device_bytes;
  json["host_memory_bytes"] = result.memory.host_bytes;
  json["metrics"] = Json::object();
  for (const auto& [name, metric] : result.metrics) {
    json["metrics"][name] = std::visit([](const auto& value) { return Json(value); }, metric);
  }
  json["energy"] = result.energy ? energy_json(*result.energy) : Json();
  if (result.gpu) json["gpu"] = gpu_json(*result.gpu);
  json["warnings"] = result.warnings;
  if (result.origin) json["context"] = json_of(*result.origin);
  return json;
}

Json json_of(const RunContext& context) {
  Json devices = Json::array();
  for (const DeviceInfo& device : context.devices) devices.push_back(json_of(device));
  const HostInfo& host = context.host;
  Json json{{"version", context.version},
            {"commit", or_null(context.commit)},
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
  if (const auto& suite = context.suite) {
    json["suite"] = {{"name", suite->name},
                     {"fingerprint", suite->fingerprint},
                     {"shards", suite->shards},
                     {"shard_count", suite->shard_count},
                     {"lacks_only_shards", suite->lacks_only_shards}};
  }
  return json;
}

}  // namespace bench::store
