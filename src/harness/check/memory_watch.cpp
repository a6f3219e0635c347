#include "harness/check/memory_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/guard_bands.hpp"
#include "harness/check/wrong_answer.hpp"

namespace bench::harness {
namespace {

[[noreturn]] void report_write(const std::string& where) {
  throw WrongAnswer({.name = "memory"}, "stray write: the kernel wrote " + where);
}

void require_guarded(platform::Device& device, std::span<const std::byte> region,
                     const std::string& name) {
  std::vector<std::byte> band(device.guard_bytes());
  if (band.empty()) return;
  for (const std::int64_t start : {-std::ssize(band), std::ssize(region)}) {
    device.copy(band.data(), region.data() + start, band.size());
    device.synchronize();
    const auto found = std::ranges::find_if(band, [](std::byte b) { return b != kGuardByte; });
    if (found == band.end()) continue;
    const std::int64_t at = start + (found - band.begin());
    if (at < 0) report_write(fmt::format("{} bytes before the start of {}", -at, name));
    report_write(fmt::format("past the end of {}, at byte {} of its {}", name, at, region.size()));
  }
}

}  // namespace

void require_intact(PreparedCase& prepared) {
  platform::Device& device = prepared.device();
  for (const Buffers::Buffer& buffer : prepared.buffers().all()) {
    const std::string name = buffer.spec.name.empty() ? "a stored array" : buffer.spec.name;
    require_guarded(device, buffer.region(), name);
    if (!buffer.is_output() &&
        device.fingerprint(std::array{buffer.region()}) != buffer.fingerprint)
      report_write("to " + name + ", which it may only read");
  }
  for (const Buffers::Scratch& scratch : prepared.buffers().scratch())
    require_guarded(device, scratch.region, "its scratch memory");
}

}  // namespace bench::harness
