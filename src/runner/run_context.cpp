#include "runner/run_context.hpp"

#include <array>
#include <ctime>

#include "kernels/common/cpu_versions.hpp"
#include "platform/cpu/cgroup.hpp"
#include "platform/cpu/host.hpp"
#include "platform/inventory.hpp"
#include "runner/version.hpp"
#include "text/environment.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  return text.data();
}

std::string recorded_host_name() {
  const std::string given(environment_variable("BENCH_HOST"));
  return given.empty() ? platform::host_name() : given;
}

std::string summary_of(const BuildInfo& build) {
  std::vector<std::string> parts{build.commit, build.build_type, build.compiler};
  std::erase(parts, "");
  return join(parts, ", ");
}

}  // namespace

RunContext describe_run(const Invocation& invocation, const Plan& plan) {
  const DeviceInfo cpu = platform::Inventory(plan.sysfs_root).cpu();
  const platform::Cgroups cgroups{plan.sysfs_root};
  RunContext context{
      kVersion,
      invocation.build.commit,
      invocation.build.build_type,
      invocation.build.compiler,
      invocation.command,
      utc_now(),
      {recorded_host_name(), platform::operating_system(), cpu.name, kernels::cpu::simd_target(),
       cpu.usable_threads, cpu.memory_bytes, cgroups.cpu_quota(), cgroups.memory_limit_bytes()},
      plan.devices,
      {{"Highway", kernels::cpu::highway_version()}, {"oneDNN", kernels::cpu::onednn_version()}}};
  context.suite = plan.suite;
  context.label = invocation.label;
  context.option_order = invocation.option_order;
  if (const std::string library = summary_of(kLibraryBuild);
      library != summary_of(invocation.build))
    context.libraries["bench"] = std::string(kVersion) + " (" + library + ")";
  if (platform::kHasCuda) context.libraries["CUDA runtime"] = platform::cuda_runtime_version();
  return context;
}

}  // namespace bench::runner
