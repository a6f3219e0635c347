#include "store/heat_json.hpp"

#include "store/result_reader.hpp"
#include "text/parse.hpp"

namespace bench::store {
namespace {

void add_estimate(const std::string& name, const std::string& unit, const Estimate& estimate,
                  Json& json) {
  json[name + unit] = estimate.value;
  json[name + "_std" + unit] = estimate.std;
}

Json curve_json(const HeatCurve& curve, double limit_c) {
  Json json;
  add_estimate("q0", "_c", curve.q0_c, json);
  for (std::size_t i = 0; i < curve.terms.size(); ++i) {
    const std::string number = curve.terms.size() > 1 ? std::to_string(i + 1) : "";
    add_estimate("qi" + number, "_c", curve.terms[i].qi_c, json);
    add_estimate("tau" + number, "_s", curve.terms[i].tau_s, json);
  }
  add_estimate("plateau", "_c", curve.plateau_c, json);
  json["rmse_c"] = curve.rmse_c;
  json["r_squared"] = curve.r_squared;
  json["reaches_limit"] = curve.time_to_s(limit_c).has_value();
  json["time_to_limit_s"] = or_null(curve.time_to_s(limit_c));
  return json;
}

// A fit that was refused has the same keys, with nothing in them.
Json fit_json(const HeatFit& fit, double limit_c) {
  const HeatCurve blank{{}, {{{}, {1, 0}}}, {}};
  Json figures = curve_json(fit.curve.value_or(blank), limit_c);
  for (Json& value : figures) {
    if (!fit.curve) value = nullptr;
  }
  Json json{{"identifiable", fit.curve.has_value()}};
  if (!fit.curve) json["reason"] = fit.reason;
  json.update(figures);
  json["limit_c"] = limit_c;
  json["window_s"] = {fit.window_s.low, fit.window_s.high};
  json["sample_count"] = fit.samples;
  json["two_constants"] = fit.two_constants ? curve_json(*fit.two_constants, limit_c) : Json();
  return json;
}

// A column for each figure, since a file may hold a great many samples.
Json samples_json(const std::vector<HeatSample>& samples) {
  Json json{{"time_s", Json::array()}, {"temperature_c", Json::array()}};
  for (const HeatSample& sample : samples) {
    json["time_s"].push_back(sample.time_s);
    json["temperature_c"].push_back(sample.temperature_c);
  }
  const auto add_if_any = [&](const char* name, const auto& value_of) {
    Json column = Json::array();
    for (const HeatSample& sample : samples) column.push_back(value_of(sample));
    if (std::ranges::count_if(column, &Json::is_null) < std::ssize(samples))
      json[name] = std::move(column);
  };
  add_if_any("phase", [](const HeatSample& sample) {
    return sample.phase ? Json(name_of(*sample.phase)) : Json();
  });
  add_if_any("power_w", [](const HeatSample& sample) { return or_null(sample.power_w); });
  add_if_any("sm_clock_hz", [](const HeatSample& sample) { return or_null(sample.sm_clock_hz); });
  add_if_any("throttled", [](const HeatSample& sample) { return or_null(sample.throttled); });
  return json;
}

Json run_json(const HeatRun& run, double limit_c) {
  Json throughput;
  if (const auto& rates = run.runs_per_s) {
    throughput = {{"first_runs_per_s", (*rates)[0]},
                  {"last_runs_per_s", (*rates)[1]},
                  {"change", (*rates)[1] / (*rates)[0] - 1}};
  }
  return {{"device", or_null(run.device)},
          {"case", or_null(run.case_name)},
          {"repeat", run.repeat},
          {"sensor", or_null(run.sensor)},
          {"settled", or_null(run.settled)},
          {"load_s", or_null(run.load_s)},
          {"ended_by", run.ended_by ? Json(name_of(*run.ended_by)) : Json()},
          {"exit_code", or_null(run.exit_code)},
          {"throughput", throughput},
          {"fit", fit_json(run.fit, limit_c)},
          {"cooling", run.cooling ? fit_json(*run.cooling, limit_c) : Json()},
          {"samples", samples_json(run.samples)}};
}

std::vector<HeatSample> samples_from(const Node& node) {
  std::vector<HeatSample> samples;
  for (const Node& time : node["time_s"].items()) {
    if (!samples.empty() && time.amount() < samples.back().time_s)
      time.expected("after the one before it");
    samples.push_back({time.amount()});
  }
  const auto read = [&](const char* name, const auto& use) {
    const std::vector<Node> items = node[name].items();
    if (items.size() != samples.size()) node[name].expected("as long as time_s");
    for (std::size_t i = 0; i < items.size(); ++i) use(items[i], samples[i]);
  };
  read("temperature_c", [](const Node& item, HeatSample& sample) {
    if (!is_plausible_temperature(item.number())) item.expected("from -40 to 150");
    sample.temperature_c = item.number();
  });
  const auto read_if_any = [&](const char* name, auto HeatSample::*figure, auto as) {
    if (!node[name].is_null())
      read(name, [&](const Node& item, HeatSample& sample) { sample.*figure = item.maybe(as); });
  };
  read_if_any("phase", &HeatSample::phase, &Node::choice<Phase>);
  read_if_any("power_w", &HeatSample::power_w, &Node::amount);
  read_if_any("sm_clock_hz", &HeatSample::sm_clock_hz, &Node::amount);
  read_if_any("throttled", &HeatSample::throttled, &Node::flag);
  return samples;
}

}  // namespace

Json heat_keys(const std::vector<HeatRun>& runs, double limit_c) {
  Json all = Json::array();
  for (const HeatRun& run : runs) all.push_back(run_json(run, limit_c));
  return {{"fit", runs.empty() ? Json() : all[0]["fit"]}, {"thermal", all}};
}

std::vector<HeatRun> heat_runs_from(const Json& json) {
  require_result_format(json);
  std::vector<HeatRun> runs;
  for (const Node& node : Node(json)["thermal"].items()) {
    runs.push_back({node["device"].or_default(&Node::text),
                    node["repeat"].maybe(&Node::count).value_or(1),
                    node["sensor"].or_default(&Node::text), samples_from(node["samples"])});
    runs.back().case_name = node["case"].or_default(&Node::text);
  }
  if (runs.empty()) throw InputError("it holds no temperatures; those come from bench thermal");
  return runs;
}

}  // namespace bench::store
