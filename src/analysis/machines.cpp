#include "analysis/machines.hpp"

#include <algorithm>
#include <map>

namespace bench::analysis {
namespace {

std::string host_model(const HostInfo& host) {
  return host.cpu + "\n" + host.simd + "\n" + std::to_string(host.usable_threads);
}

using RunsByHost = std::map<std::string, std::size_t>;

// How many runs make a host a machine of its own, among the hosts of one model. If most runs have a
// name that never recurs, the names are random, as those of CI runners are. A name that comes up a
// few times is then chance, and its runs would be lost in a series that is too short.
std::size_t runs_to_stand_apart(const RunsByHost& hosts) {
  std::size_t runs = 0;
  std::size_t single = 0;
  for (const auto& [name, count] : hosts) {
    runs += count;
    if (count == 1) ++single;
  }
  return 2 * single > runs ? kShortestSeries : 2;
}

}  // namespace

std::vector<MachineIdentity> identify_machines(const std::vector<HistoryRun>& runs,
                                               MachineRule rule) {
  std::map<std::string, RunsByHost> models;
  for (const HistoryRun& run : runs) ++models[host_model(run.context.host)][run.context.host.name];
  std::map<std::string, std::size_t> fewest_runs;
  for (const auto& [model, hosts] : models) fewest_runs[model] = runs_to_stand_apart(hosts);

  std::vector<MachineIdentity> machines;
  for (const HistoryRun& run : runs) {
    const std::string model = host_model(run.context.host);
    const RunsByHost& hosts = models.at(model);
    const bool recurs = hosts.at(run.context.host.name) >= fewest_runs.at(model);
    const bool apart = hosts.size() == 1 || rule == MachineRule::host ||
                       (rule == MachineRule::automatic && recurs);
    const std::string host = apart ? run.context.host.name : "";
    machines.push_back({model, host});
    machines.back().key += "\n" + host;
  }
  return machines;
}

Traits traits_of(const std::vector<const RunContext*>& contexts) {
  Traits traits;
  const auto add = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) traits[name].insert(value);
  };
  for (const RunContext* context : contexts) {
    add("host", context->host.name);
    add("CPU", context->host.cpu);
    add("SIMD target", context->host.simd);
    add("usable threads", std::to_string(context->host.usable_threads));
    add("system", context->host.os);
    add("compiler", context->compiler);
    add("build type", context->build_type);
    for (const auto& [name, version] : context->libraries) add(name, version);
    for (const DeviceInfo& device : context->devices) {
      if (device.kind != DeviceKind::cpu) add("GPU", device.name);
      add("driver", device.driver);
    }
  }
  return traits;
}

}  // namespace bench::analysis
