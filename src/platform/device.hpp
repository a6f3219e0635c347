#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/machine.hpp"

namespace bench::platform {

/// Memory that is freed with its last owner.
using Memory = std::shared_ptr<void>;

/// A place where work is queued and runs in order. On the CPU, it runs at once.
class Device {
 public:
  virtual ~Device() = default;

  /// Whether kernels can use host pointers, so that inputs need no copy.
  [[nodiscard]] virtual bool is_host() const = 0;
  [[nodiscard]] virtual void* stream() const = 0;

  [[nodiscard]] virtual std::int64_t free_bytes() = 0;
  virtual Memory allocate(std::size_t bytes) = 0;

  /// Host memory that the device can copy to and from at full speed.
  virtual Memory allocate_pinned(std::size_t bytes) = 0;

  // These queue their work.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* to, int byte, std::size_t bytes) = 0;

  /// Leaves none of `regions` in the caches.
  virtual void evict_cache(std::span<const std::span<std::byte>> regions) = 0;

  /// Waits for all the queued work, and throws if any of it went wrong.
  virtual void synchronize() = 0;

  /// Queues a reading of the device's clock. `elapsed_s` gives the time between two finished ones.
  virtual void mark(std::size_t slot) = 0;
  virtual double elapsed_s(std::size_t from_slot, std::size_t to_slot) = 0;

  /// Records what `work` queues, without running it, and returns a function that queues all of it
  /// in one go. The function is empty if this work, or this device, cannot be recorded.
  virtual std::function<void()> record(const std::function<void()>& work) = 0;

  /// How many kernels and fills `work` queues, without running it. Empty if it cannot be recorded.
  virtual std::optional<std::int64_t> count_launches(const std::function<void()>& work) = 0;

  // For an attached profiler. These do nothing without one.
  virtual void set_profiling(bool on) = 0;
  virtual void push_range(const std::string& name) = 0;
  virtual void pop_range() = 0;
};

std::unique_ptr<Device> open_device(const DeviceInfo& info, const std::string& sysfs_root);

/// The memory that `evict_cache` takes on this device.
std::int64_t eviction_bytes(const DeviceInfo& info);

/// Seconds on the host's steady clock.
double now_s();

}  // namespace bench::platform
