// Where the results were measured, and which files hold them.
#include <fmt/core.h>

#include <map>
#include <set>

#include "model/hosts.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

std::string known(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, ", ");
}

std::string bytes_of(std::int64_t bytes, const char* what) {
  return bytes > 0 ? format_scaled(static_cast<double>(bytes), "B") + " of " + what : "";
}

std::string gpu_text(const DeviceInfo& gpu) {
  return known({gpu.name, gpu.multiprocessors > 0 ? format_count(gpu.multiprocessors, "SM") : "",
                bytes_of(gpu.memory_bytes, "memory"), bytes_of(gpu.cache_bytes, "cache"),
                gpu.driver.empty() ? "" : "driver " + gpu.driver});
}

// What the runs on one host say about it. Each run names only the GPUs and libraries that it used.
struct Machine {
  std::set<std::pair<std::string, std::string>> gpus;
  std::set<std::string> builds;
  std::set<std::string> libraries;

  void add(const RunContext& context) {
    for (const DeviceInfo& device : context.devices) {
      if (device.kind != DeviceKind::cpu) gpus.emplace(device.id, gpu_text(device));
    }
    builds.insert(known({context.version.empty() ? "" : "bench " + context.version, context.commit,
                         context.build_type, context.compiler}));
    for (const auto& [name, version] : context.libraries)
      libraries.insert(fmt::format("{} {}", name, version));
  }
};

Markup fact(const std::string& name, const std::string& text) {
  return text.empty() ? Markup() : tag("dt", name) + tag("dd", text);
}

Markup machines(const analysis::Report& report) {
  std::map<std::pair<std::string, std::string>, Machine> by_host;
  for (const analysis::ReportFile& source : report.sources) {
    for (const RunContext& context : source.runs) {
      const HostInfo& host = context.host;
      const std::string threads =
          host.usable_threads > 0 ? format_count(host.usable_threads, "usable thread") : "";
      const std::string quota =
          host.cpu_quota ? "a quota of " + format_number(*host.cpu_quota) + " CPUs" : "";
      const std::string cpu =
          known({host.cpu, host.simd, threads, quota, bytes_of(host.memory_bytes, "memory"),
                 bytes_of(host.memory_limit_bytes.value_or(0), "it allowed")});
      by_host[{known({host.name, host.os}), cpu}].add(context);
    }
  }
  std::vector<Markup> lists;
  for (const auto& [host, machine] : by_host) {
    Markup list = fact("Host", host.first) + fact("CPU", host.second);
    for (const auto& [id, text] : machine.gpus) list += fact(id, text);
    for (const std::string& build : machine.builds) list += fact("Build", build);
    list += fact("Libraries", join({machine.libraries.begin(), machine.libraries.end()}, ", "));
    lists.push_back(tag_if_any("dl", list));
  }
  return rows(lists.size(), [&](std::size_t i) { return lists[i]; });
}

}  // namespace

Markup machine_section(const analysis::Report& report) {
  Grid files{{{"file"}, {"label"}, {"results", true}, {"host"}, {"commit"}, {"date"}, {"command"}},
             {}};
  Markup doubts;
  for (const analysis::ReportFile& source : report.sources) {
    const RunContext& context = source.context;
    std::vector<std::string> command = context.command;
    if (!command.empty()) command.front().erase(0, command.front().rfind('/') + 1);
    files.rows.push_back({source.path, context.label, std::to_string(source.results),
                          name_some(source.hosts), context.commit, context.date,
                          join(command, " ")});
    if (!source.complete) {
      doubts += tag("p", alert(source.path + " is incomplete:") +
                             " its run was cut short or only listed, or shards are missing.");
    } else if (is_sharded(context.suite)) {
      doubts += note(source.path + " holds " + part_name(context.suite) + " of its suite.");
    }
  }
  files.drop_empty_columns();
  return machines(report) + table(files) + doubts;
}

}  // namespace bench::render::html
