#include "runner/protocol.hpp"

#include "store/result_json.hpp"
#include "store/result_reader.hpp"

namespace bench::runner {
namespace {

std::string to_cbor(const Json& json) {
  std::string message;
  Json::to_cbor(json, message);
  return message;
}

}  // namespace

std::string encode(const Job& job) {
  const DeviceInfo& device = job.planned.spec.device;
  const Method& method = job.method;
  return to_cbor({{"spec", store::json_of(job.planned.spec)},
                  {"work", {job.planned.work.flops, job.planned.work.bytes}},
                  {"memory", {job.planned.memory.device_bytes, job.planned.memory.host_bytes}},
                  {"ordinal", device.ordinal},
                  {"uuid", device.uuid},
                  {"pci_bus_id", device.pci_bus_id},
                  {"cache_bytes", device.cache_bytes},
                  {"usable_threads", device.usable_threads},
                  {"warmup_runs", or_null(method.stopping.warmup_runs)},
                  {"reps", or_null(method.stopping.reps)},
                  {"target_error", method.stopping.target_error},
                  {"max_time_s", method.stopping.max_time_s},
                  {"deadline_s", or_null(method.stopping.deadline_s)},
                  {"verify", method.verify},
                  {"profile", method.profile},
                  {"survey", method.survey},
                  {"save_input", method.save_input},
                  {"save_output", method.save_output},
                  {"sysfs_root", method.sysfs_root},
                  {"choices", method.choices},
                  {"energy_window_s", or_null(method.energy_window_s)},
                  {"sustain", method.sustain},
                  {"ceilings", method.ceilings}});
}

Job decode_job(const std::string& message) {
  const Json json = Json::from_cbor(message);
  Job job;
  job.planned.spec = store::spec_from(Node(json)["spec"]);
  job.planned.work = {json.at("work").at(0), json.at("work").at(1)};
  job.planned.memory = {json.at("memory").at(0), json.at("memory").at(1)};
  DeviceInfo& device = job.planned.spec.device;
  device.ordinal = json.at("ordinal");
  device.uuid = json.at("uuid");
  device.pci_bus_id = json.at("pci_bus_id");
  device.cache_bytes = json.at("cache_bytes");
  device.usable_threads = json.at("usable_threads");
  job.method = {{optional_from<std::int64_t>(json.at("warmup_runs")),
                 optional_from<std::int64_t>(json.at("reps")), json.at("target_error"),
                 json.at("max_time_s"), optional_from<double>(json.at("deadline_s"))},
                json.at("verify"),
                json.at("profile"),
                json.at("survey"),
                json.at("save_input"),
                json.at("save_output"),
                json.at("sysfs_root"),
                json.at("choices")};
  job.method.energy_window_s = optional_from<double>(json.at("energy_window_s"));
  job.method.sustain = json.at("sustain");
  job.method.ceilings = json.at("ceilings");
  return job;
}

std::string encode(const Reply& reply) {
  if (const auto* progress = std::get_if<Progress>(&reply)) {
    return to_cbor({{"phase", progress->phase}, {"left_s", or_null(progress->left_s)}});
  }
  if (const auto* reading = std::get_if<CounterTrace::Reading>(&reply)) {
    return to_cbor({{"time_s", reading->time_s}, {"runs", reading->count}});
  }
  const auto& outcome = std::get<Outcome>(reply);
  return to_cbor({{"result", store::json_of(outcome.result)},
                  {"fault", outcome.fault},
                  {"libraries", outcome.libraries}});
}

Reply decode_reply(const std::string& message) {
  const Json json = Json::from_cbor(message);
  if (json.contains("phase")) {
    return Progress{json.at("phase"), optional_from<double>(json.at("left_s"))};
  }
  if (json.contains("runs")) return CounterTrace::Reading{json.at("time_s"), json.at("runs")};
  return Outcome{store::result_from(Node(json)["result"]), json.at("fault"), json.at("libraries")};
}

}  // namespace bench::runner
