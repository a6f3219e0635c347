#include "harness/memory.hpp"

#include <fmt/core.h>

#include "bench/errors.hpp"
#include "harness/check/other_inputs.hpp"
#include "platform/cpu/host.hpp"
#include "text/units.hpp"

namespace bench::harness {
namespace {

constexpr std::int64_t kAddressableBytes = std::int64_t{1} << 47;

void require(std::int64_t needed, std::int64_t free, const std::string& where) {
  if (needed <= free) return;
  throw OutOfMemory(fmt::format("out of memory: needs {} on {}, which has {} free",
                                format_scaled(static_cast<double>(needed), "B"), where,
                                format_scaled(static_cast<double>(free), "B")));
}

}  // namespace

MemoryNeed memory_need(const Problem& problem, const CaseSpec& spec, const Method& method) {
  const bool on_host = spec.device.kind == DeviceKind::cpu;
  // Staging for `--transfer` also mirrors derived inputs, which are part of the scratch.
  const bool staged = spec.settings.transfers();
  MemoryNeed need{problem.scratch_bytes,
                  sum({problem.host_scratch_bytes, on_host || staged ? problem.scratch_bytes : 0})};
  for (const ArraySpec& array : problem.arrays) {
    const std::int64_t bytes = byte_count(array.dtype, array.shape);
    const bool copied = array.is_on_device() && array.role != Role::constant;
    const bool is_redrawn = method.verify && varies_by_run(array);
    const int host_copies =
        (array.role == Role::in_place ? 2 : 1) + (staged && copied ? 1 : 0) + (is_redrawn ? 1 : 0);
    need.host_bytes = sum({need.host_bytes, product({bytes, host_copies})});
    if (array.is_on_device()) need.device_bytes = sum({need.device_bytes, bytes});
  }
  if (spec.settings.cache == Cache::cold) {
    std::int64_t& evicting = on_host ? need.host_bytes : need.device_bytes;
    evicting = sum({evicting, platform::eviction_bytes(spec.device)});
  }
  if (on_host) need.device_bytes = need.host_bytes;
  if (need.host_bytes > kAddressableBytes) {
    throw InputError(fmt::format("size too large: {} would need {}, more than can be addressed",
                                 spec.workload,
                                 format_scaled(static_cast<double>(need.host_bytes), "B")));
  }
  return need;
}

void require_memory(const MemoryNeed& need, const DeviceInfo& device, const FreeMemory& free) {
  if (device.unified_memory) {
    return require(need.device_bytes + need.host_bytes, free.host_bytes,
                   device.id + " together with the host");
  }
  require(need.device_bytes, free.device_bytes, device.id);
  require(need.host_bytes, free.host_bytes, "the host");
}

void require_memory(const MemoryNeed& need, const CaseSpec& spec, platform::Device& device,
                    const std::string& sysfs_root) {
  if (device.is_host()) return require(need.device_bytes, device.free_bytes(), spec.device.id);
  require_memory(need, spec.device, {device.free_bytes(), platform::free_host_bytes(sysfs_root)});
}

}  // namespace bench::harness
