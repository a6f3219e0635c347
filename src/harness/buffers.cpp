#include "harness/buffers.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "platform/cpu/device.hpp"

namespace bench::harness {
namespace {

platform::Memory borrow(const Array& array) {
  return {platform::Memory(), const_cast<std::byte*>(array.bytes().data())};
}

}  // namespace

Buffers::Buffers(platform::Device& device, const Problem& problem, const Settings& settings,
                 const Arrays& inputs)
    : device_(device),
      transfer_(settings.transfer.value_or(Transfer::none)),
      cycle_(problem.cycle) {
  for (const ArraySpec& spec : problem.arrays) {
    if (!spec.is_on_device()) continue;
    add(spec, spec.role == Role::output ? nullptr : &inputs.at(spec.name));
  }
}

const Buffers::Buffer& Buffers::input(std::string_view name) const {
  for (const Buffer& buffer : buffers_) {
    if (buffer.spec.name == name && buffer.is_input()) return buffer;
  }
  throw std::logic_error("no input called '" + std::string(name) + "' is on the device");
}

const Buffers::Buffer& Buffers::output(std::string_view name) const {
  for (const Buffer& buffer : buffers_) {
    if (buffer.spec.name == name && buffer.is_output()) return buffer;
  }
  throw std::logic_error("no output is called '" + std::string(name) + "'");
}

const Buffers::Buffer& Buffers::adopt(Array array, Role role) {
  const Array& kept = adopted_.emplace_back(std::move(array));
  return add({"", kept.dtype(), kept.shape(), role}, &kept);
}

Array& Buffers::adopted(std::size_t index) {
  if (index >= adopted_.size())
    throw std::logic_error("a probe replaces more stored arrays than the kernel has");
  return adopted_[index];
}

void* Buffers::add_scratch(std::size_t bytes) {
  const platform::Memory data = device_.allocate(bytes);
  scratch_.push_back({data, regions_.emplace_back(static_cast<std::byte*>(data.get()), bytes)});
  return data.get();
}

const Buffers::Buffer& Buffers::add(const ArraySpec& spec, const Array* initial) {
  Buffer& buffer = buffers_.emplace_back();
  buffer.spec = spec;
  buffer.bytes = static_cast<std::size_t>(byte_count(spec.dtype, spec.shape));
  buffer.initial = initial;
  if (!device_.is_host()) {
    buffer.data = device_.allocate(buffer.bytes);
  } else if (buffer.is_output()) {
    buffer.data = borrow(buffer.fetched.emplace(spec.dtype, spec.shape));
  } else {
    buffer.data = borrow(*initial);
  }
  regions_.push_back(buffer.region());
  if (transfers() && spec.role != Role::constant) {
    buffer.staging = transfer_ == Transfer::pinned
                         ? device_.allocate_pinned(buffer.bytes)
                         : platform::CpuDevice::allocate_host(buffer.bytes);
  }

  device_.synchronize();
  const double before_s = platform::now_s();
  buffer.is_input() ? load(buffer) : poison(buffer);
  device_.synchronize();
  if (buffer.is_input() && !buffer.staging && !device_.is_host()) {
    setup_s_ += platform::now_s() - before_s;
  }
  take_fingerprint(buffer);
  return buffer;
}

void Buffers::load(const Buffer& buffer) {
  const void* initial = buffer.initial->bytes().data();
  device_.copy(buffer.data.get(), initial, buffer.bytes);
  if (buffer.pristine) device_.copy(buffer.pristine.get(), buffer.data.get(), buffer.bytes);
  if (buffer.staging) std::memcpy(buffer.staging.get(), initial, buffer.bytes);
}

void Buffers::take_fingerprint(Buffer& buffer) {
  if (!buffer.is_output()) buffer.fingerprint = device_.fingerprint(std::array{buffer.region()});
}

// The pristine copy is made only now, so that it takes no room that the kernel's set-up needs.
void Buffers::restore(Buffer& buffer) {
  if (buffer.pristine) return device_.copy(buffer.data.get(), buffer.pristine.get(), buffer.bytes);
  if (!device_.is_host() && !buffer.staging) buffer.pristine = allocate_if_room(buffer.bytes);
  load(buffer);
}

void Buffers::poison(const Buffer& buffer) {
  const int byte = poison_byte(buffer.spec.dtype);
  device_.fill(buffer.data.get(), byte, buffer.bytes);
  if (buffer.staging) std::memset(buffer.staging.get(), byte, buffer.bytes);
}

void Buffers::note_change(const Array& array) {
  for (Buffer& buffer : buffers_) buffer.is_stale = buffer.is_stale || buffer.initial == &array;
}

bool Buffers::reset(OldOutputs old) {
  complete_outputs();
  bool has_new_constants = false;
  for (Buffer& buffer : buffers_) {
    if (!buffer.is_stale) continue;
    load(buffer);
    take_fingerprint(buffer);
    has_new_constants = has_new_constants || buffer.spec.role == Role::constant;
  }
  const bool redoes_set_up = has_new_constants && !set_up_.empty();  // That may make runs.
  for (std::size_t i = 0; redoes_set_up && i < set_up_.size(); ++i) set_up_[i]();
  for (Buffer& buffer : buffers_) {
    const bool is_fresh = std::exchange(buffer.is_stale, false) && !redoes_set_up;
    if (buffer.spec.role == Role::in_place && !is_fresh) restore(buffer);
    if (!buffer.is_input() && old == OldOutputs::poisoned) poison(buffer);
    // Only the run's own upload may bring a transferred input, so that the check covers it too.
    if (buffer.staging && buffer.is_input())
      device_.fill(buffer.data.get(), poison_byte(buffer.spec.dtype), buffer.bytes);
  }
  device_.synchronize();
  return has_new_constants;
}

bool Buffers::resets_quickly() const {
  return device_.is_host() || std::ranges::all_of(buffers_, [](const Buffer& buffer) {
           return buffer.spec.role != Role::in_place || buffer.pristine;
         });
}

platform::Memory Buffers::allocate_if_room(std::size_t bytes) {
  constexpr std::int64_t kLeftFreeBytes = 256 << 20;
  const bool has_room =
      device_.free_bytes() >= 2 * static_cast<std::int64_t>(bytes) + kLeftFreeBytes;
  return has_room ? device_.allocate(bytes) : nullptr;
}

platform::Fingerprint Buffers::output_fingerprint(std::optional<std::int64_t> index) const {
  complete_outputs();
  std::vector<std::span<std::byte>> regions;
  for (const Buffer& buffer : buffers_) {
    if (!buffer.is_output()) continue;
    if (!index) {
      regions.push_back(buffer.region());
    } else if (buffer.spec.sliced) {
      regions.push_back(buffer.region().subspan(*index * slice_bytes(buffer), slice_bytes(buffer)));
    }
  }
  return device_.fingerprint(regions);
}

std::size_t Buffers::slice_bytes(const Buffer& buffer) const {
  return buffer.spec.sliced ? buffer.bytes / cycle_ : buffer.bytes;
}

std::int64_t Buffers::staged_bytes(bool (Buffer::*is_copied)() const) const {
  std::size_t bytes = 0;
  for (const Buffer& buffer : buffers_) {
    if (buffer.staging && (buffer.*is_copied)()) bytes += slice_bytes(buffer);
  }
  return static_cast<std::int64_t>(bytes);
}

void Buffers::copy_slice(const Buffer& buffer, const platform::Memory& to,
                         const platform::Memory& from, std::int64_t index) {
  const std::size_t bytes = slice_bytes(buffer);
  const std::size_t offset = buffer.spec.sliced ? index * bytes : 0;
  device_.copy(static_cast<std::byte*>(to.get()) + offset,
               static_cast<std::byte*>(from.get()) + offset, bytes);
}

void Buffers::upload(std::int64_t index) {
  for (const Buffer& buffer : buffers_) {
    if (buffer.staging && buffer.is_input()) copy_slice(buffer, buffer.data, buffer.staging, index);
  }
}

void Buffers::download(std::int64_t index) {
  complete_outputs();
  for (const Buffer& buffer : buffers_) {
    if (buffer.staging && buffer.is_output())
      copy_slice(buffer, buffer.staging, buffer.data, index);
  }
}

Outputs Buffers::fetch_outputs() {
  complete_outputs();
  Outputs outputs;
  for (Buffer& buffer : buffers_) {
    if (!buffer.is_output()) continue;
    if (!buffer.fetched) buffer.fetched.emplace(buffer.spec.dtype, buffer.spec.shape);
    const platform::Memory& from = buffer.staging ? buffer.staging : buffer.data;
    device_.copy(buffer.fetched->bytes().data(), from.get(), buffer.bytes);
    outputs[buffer.spec.name] = &*buffer.fetched;
  }
  device_.synchronize();
  return outputs;
}

}  // namespace bench::harness
