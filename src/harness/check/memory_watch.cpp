#include "harness/check/memory_watch.hpp"

#include <fmt/core.h>

#include "api/guard_bands.hpp"
#include "harness/check/wrong_answer.hpp"

namespace bench::harness {
namespace {

[[noreturn]] void report_write(const std::string& where) {
  throw WrongAnswer({.name = "memory"}, "stray write: the kernel wrote " + where);
}

void require_guarded(std::span<const std::byte> bytes, const std::string& name) {
  const std::optional<std::int64_t> at = find_stray_write(bytes);
  if (!at) return;
  if (*at < 0) report_write(fmt::format("{} bytes before the start of {}", -*at, name));
  report_write(fmt::format("past the end of {}, at byte {} of its {}", name, *at, bytes.size()));
}

}  // namespace

void require_intact(const Buffers& buffers) {
  for (const Buffers::Buffer& buffer : buffers.all()) {
    const std::string name = buffer.spec.name.empty() ? "a stored array" : buffer.spec.name;
    require_guarded(buffer.region(), name);
    if (!buffer.is_output() && fingerprint_of(buffer.region()) != buffer.fingerprint)
      report_write("to " + name + ", which it may only read");
  }
  for (const std::span<std::byte> region : buffers.regions())
    require_guarded(region, "its scratch memory");
}

}  // namespace bench::harness
