#include "store/heat_reader.hpp"

#include <cmath>

#include "json/node.hpp"
#include "store/heat_json.hpp"

namespace bench::store {
namespace {

double degrees_from(const Node& node) {
  if (std::abs(node.number()) > 1e100) node.expected("a temperature");
  return node.number();
}

Estimate estimate_from(const Node& node, const std::string& name, const std::string& unit) {
  const Node value = node[name + unit];
  if (unit == "_s" && value.amount() < 1e-100) value.expected("above 0");
  return {degrees_from(value), node[name + "_std" + unit].or_default(&Node::amount)};
}

// `numbers` has what follows "qi" and "tau" in the keys of each term.
HeatCurve curve_from(const Node& node, const std::vector<std::string>& numbers) {
  HeatCurve curve{estimate_from(node, "q0", "_c"),
                  {},
                  estimate_from(node, "plateau", "_c"),
                  node["rmse_c"].amount(),
                  node["r_squared"].or_default(&Node::number)};
  for (const std::string& number : numbers) {
    curve.terms.push_back(
        {estimate_from(node, "qi" + number, "_c"), estimate_from(node, "tau" + number, "_s")});
  }
  return curve;
}

HeatFit fit_from(const Node& node) {
  const std::vector<double> ends_s = node["window_s"].list(&Node::amount);
  if (ends_s.size() != 2 || ends_s[0] > ends_s[1])
    node["window_s"].expected("two numbers in order");
  HeatFit fit{{ends_s[0], ends_s[1]},
              static_cast<std::size_t>(node["sample_count"].or_default(&Node::count))};
  fit.reason = node["reason"].or_default(&Node::text);
  if (!node["identifiable"].flag()) return fit;
  fit.curve = curve_from(node, {""});
  if (!node["two_constants"].is_null())
    fit.two_constants = curve_from(node["two_constants"], {"1", "2"});
  return fit;
}

void add_outcome(const Node& node, HeatRun& run) {
  run.fit = fit_from(node["fit"]);
  if (!node["cooling"].is_null()) run.cooling = fit_from(node["cooling"]);
  run.settled = node["settled"].maybe(&Node::flag);
  run.load_s = node["load_s"].maybe(&Node::amount);
  if (run.load_s) run.ended_by = node["ended_by"].choice<LoadEnd>();
  if (const Node rates = node["throughput"]; !rates.is_null())
    run.runs_per_s = {rates["first_runs_per_s"].amount(), rates["last_runs_per_s"].amount()};
}

}  // namespace

std::vector<SavedHeatRun> saved_heat_runs(const Json& document) {
  const std::vector<Node> nodes = Node(document)["thermal"].items();
  if (nodes.empty()) return {};
  std::vector<SavedHeatRun> saved;
  for (HeatRun& run : heat_runs_from(document)) {
    const Node& node = nodes[saved.size()];
    add_outcome(node, run);
    saved.push_back({std::move(run), degrees_from(node["fit"]["limit_c"])});
  }
  return saved;
}

}  // namespace bench::store
