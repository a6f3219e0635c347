#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "model/case_spec.hpp"
#include "platform/device.hpp"

namespace bench::harness {

using Outputs = std::map<std::string, const Array*, std::less<>>;

/// What fills an output before a checked run. All ones is NaN in every floating-point type, but -1
/// is a likely integer.
inline int poison_byte(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) { return std::is_integral_v<T> ? 0xA5 : 0xFF; });
}

enum class OldOutputs { poisoned, kept };

/// The entry of `arrays` that a workload asks for. `kind` words the error if there is none.
template <class Map>
auto& named(Map& arrays, std::string_view name, const std::string& kind) {
  const auto found = arrays.find(name);
  if (found == arrays.end())
    throw std::logic_error("no " + kind + " is called " + std::string(name));
  return found->second;
}

/// A case's memory on its device, and every copy between there and the host.
class Buffers {
 public:
  struct Buffer {
    ArraySpec spec;
    std::size_t bytes = 0;
    const Array* initial = nullptr;  ///< What it holds before a run; null for an output.
    platform::Memory data;           ///< On the device.
    platform::Memory staging;        ///< On the host, if each run transfers it.
    std::optional<Array> fetched;    ///< On the host, once it has been read back.
    platform::Memory pristine;       ///< On a GPU, a copy of `initial` if runs overwrite the array.
    bool is_stale = false;           ///< `initial` has changed since it was put on the device.

    /// Of a read-only array, before any kernel has seen it.
    platform::Fingerprint fingerprint = 0;

    [[nodiscard]] std::span<std::byte> region() const {
      return {static_cast<std::byte*>(data.get()), bytes};
    }
    [[nodiscard]] bool is_input() const { return spec.role != Role::output; }
    [[nodiscard]] bool is_output() const { return is_written(spec.role); }
  };

  struct Scratch {
    platform::Memory data;
    std::span<std::byte> region;
  };

  /// Allocates the problem's arrays and fills them from `inputs`, which must outlive this.
  Buffers(platform::Device& device, const Problem& problem, const Settings& settings,
          const Arrays& inputs);

  [[nodiscard]] const Buffer& input(std::string_view name) const;
  [[nodiscard]] const Buffer& output(std::string_view name) const;
  const Buffer& adopt(Array array, Role role);
  void* add_scratch(std::size_t bytes);
  [[nodiscard]] const std::deque<Buffer>& all() const { return buffers_; }
  [[nodiscard]] const std::vector<Scratch>& scratch() const { return scratch_; }

  /// The host's copy of the `index`th array that was adopted.
  Array& adopted(std::size_t index);

  /// Notes that an array on the host has new values, which the next `reset` puts on the device.
  void note_change(const Array& array);

  /// `redo` is called whenever that happens to a constant.
  void on_new_constants(std::function<void()> redo) { set_up_.push_back(std::move(redo)); }

  /// `complete` is called before the outputs are read or reset, and may queue copies to them.
  void on_reading_outputs(std::function<void()> complete) {
    complete_outputs_ = std::move(complete);
  }
  void complete_outputs() const { complete_outputs_(); }

  /// Restores the arrays that runs overwrite. Poisoning the outputs leaves a run nothing old to
  /// pass with. Read-only arrays are left as they are, so that a stray write to one still shows.
  /// Returns whether a constant has changed.
  bool reset(OldOutputs old = OldOutputs::poisoned);

  /// Whether `reset` copies nothing from the host to a GPU, which would leave it idle for long.
  [[nodiscard]] bool resets_quickly() const;

  /// Memory that the check can do without. It is null if the device has little to spare.
  platform::Memory allocate_if_room(std::size_t bytes);

  /// Of the outputs as they are on the device: the slices that run `index` writes or, without an
  /// index, all of them.
  [[nodiscard]] platform::Fingerprint output_fingerprint(
      std::optional<std::int64_t> index = std::nullopt) const;

  /// Queue the copies that run `index` of the cycle makes under `--transfer`.
  void upload(std::int64_t index);
  void download(std::int64_t index);

  /// How many bytes each of those copies.
  [[nodiscard]] std::int64_t upload_bytes() const { return staged_bytes(&Buffer::is_input); }
  [[nodiscard]] std::int64_t download_bytes() const { return staged_bytes(&Buffer::is_output); }

  /// The outputs as a caller would have them now. They are valid until the next run.
  Outputs fetch_outputs();

  [[nodiscard]] Transfer transfer() const { return transfer_; }
  [[nodiscard]] bool transfers() const { return transfer_ != Transfer::none; }
  [[nodiscard]] std::span<const std::span<std::byte>> regions() const { return regions_; }

  /// How long it took to upload what stays on the device.
  [[nodiscard]] double setup_s() const { return setup_s_; }

 private:
  const Buffer& add(const ArraySpec& spec, const Array* initial);
  void load(const Buffer& buffer);
  void take_fingerprint(Buffer& buffer);
  void restore(Buffer& buffer);
  void poison(const Buffer& buffer);
  [[nodiscard]] std::size_t slice_bytes(const Buffer& buffer) const;
  [[nodiscard]] std::int64_t staged_bytes(bool (Buffer::*is_copied)() const) const;
  void copy_slice(const Buffer& buffer, const platform::Memory& to, const platform::Memory& from,
                  std::int64_t index);

  platform::Device& device_;
  Transfer transfer_;
  std::int64_t cycle_;
  std::deque<Array> adopted_;
  std::deque<Buffer> buffers_;
  std::vector<Scratch> scratch_;
  std::vector<std::span<std::byte>> regions_;
  std::vector<std::function<void()>> set_up_;
  std::function<void()> complete_outputs_ = [] {};
  double setup_s_ = 0;
};

}  // namespace bench::harness
