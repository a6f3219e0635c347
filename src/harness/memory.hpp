#pragma once

#include <stdexcept>
#include <string>

#include "model/result.hpp"
#include "platform/device.hpp"

namespace bench::harness {

/// A case that was refused before anything was allocated.
class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws `InputError` for a need that overflows or that no machine could meet.
MemoryNeed memory_need(const Problem& problem, const CaseSpec& spec, const Method& method);

struct FreeMemory {
  std::int64_t device_bytes = 0;
  std::int64_t host_bytes = 0;
};

/// Throws `OutOfMemory`, with both figures, unless a GPU and its host have room for the need.
void require_memory(const MemoryNeed& need, const DeviceInfo& device, const FreeMemory& free);

/// The same for any device, by what is free now.
void require_memory(const MemoryNeed& need, const CaseSpec& spec, platform::Device& device,
                    const std::string& sysfs_root);

}  // namespace bench::harness
