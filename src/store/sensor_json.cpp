#include "store/sensor_json.hpp"

namespace bench::store {
namespace {

Json consumption_json(const std::optional<Consumption>& used, const std::string& key) {
  const Consumption known = used.value_or(Consumption());
  Json json{{key, known.energy_j},
            {"uncertainty_j", known.uncertainty_j},
            {"mean_power_w", known.mean_power_w}};
  if (key == "per_run_j") {
    json["idle_power_w"] = or_null(known.idle_power_w);
    json["above_idle_j"] = or_null(known.above_idle_j());
  }
  for (Json& value : json) {
    if (!used) value = nullptr;
  }
  return json;
}

Json domains_json(const Energy& energy, const std::string& key) {
  Json domains = Json::object();
  for (const EnergyDomain& domain : energy.domains) {
    Json& json = domains[domain.name] = consumption_json(domain.used, key);
    json["kind"] = name_of(domain.kind);
    json["method"] = or_null(domain.method);
    if (!domain.used) json["reason"] = domain.reason;
  }
  return domains;
}

std::optional<Consumption> consumption_from(const Node& node) {
  if (node["per_run_j"].is_null()) return std::nullopt;
  return Consumption{node["per_run_j"].amount(), node["uncertainty_j"].or_default(&Node::amount),
                     node["mean_power_w"].or_default(&Node::amount),
                     node["idle_power_w"].maybe(&Node::amount)};
}

}  // namespace

Json energy_json(const Energy& energy) {
  Json json = consumption_json(energy.total, "per_run_j");
  json["window_s"] = energy.window_s > 0 ? Json(energy.window_s) : Json();
  if (!energy.rounds_j.empty()) json["rounds"] = energy.rounds_j;
  json["domains"] = domains_json(energy, "per_run_j");
  return json;
}

Energy energy_from(const Node& node) {
  Energy energy{consumption_from(node),
                node["window_s"].or_default(&Node::amount),
                {},
                node["rounds"].list(&Node::amount)};
  for (const auto& [name, domain] : node["domains"].members()) {
    const DomainKind by_name = name.starts_with("dram")      ? DomainKind::dram
                               : name.starts_with("package") ? DomainKind::package
                                                             : DomainKind::gpu;
    energy.domains.push_back({name,
                              domain["kind"].maybe(&Node::choice<DomainKind>).value_or(by_name),
                              domain["method"].or_default(&Node::text), consumption_from(domain),
                              domain["reason"].or_default(&Node::text)});
  }
  return energy;
}

Json command_energy_json(const Energy& energy) {
  Json json = consumption_json(energy.total, "total_j");
  json["elapsed_s"] = energy.window_s;
  json["domains"] = domains_json(energy, "energy_j");
  return json;
}

Json gpu_json(const GpuState& state) {
  return {{"sm_clock_hz", or_null(state.sm_clock_hz)},
          {"memory_clock_hz", or_null(state.memory_clock_hz)},
          {"temperature_c", or_null(state.temperature_c)},
          {"throttle_reasons", or_null(state.throttle_reasons)},
          {"throttled_samples", state.throttled_samples}};
}

GpuState gpu_from(const Node& node) {
  GpuState state{node["sm_clock_hz"].maybe(&Node::amount),
                 node["memory_clock_hz"].maybe(&Node::amount),
                 node["temperature_c"].maybe(&Node::number)};
  if (!node["throttle_reasons"].is_null()) {
    const std::vector<std::string> reasons = node["throttle_reasons"].list(&Node::text);
    state.throttle_reasons.emplace(reasons.begin(), reasons.end());
  }
  state.throttled_samples = node["throttled_samples"].list(&Node::count);
  return state;
}

}  // namespace bench::store
