#include "harness/check/accepted_outputs.hpp"

#include <array>
#include <complex>

namespace bench::harness {
namespace {

// With this margin, no element of a stretch can be further off than the full check allows.
constexpr double kStretchMargin = 4;

bool is_near(platform::Device& device, const Buffers::Buffer& output, void* copy,
             double tolerance) {
  return visit_dtype(output.spec.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const std::span copied(static_cast<std::byte*>(copy), output.bytes);
      return device.fingerprint(std::array{output.region()}) ==
             device.fingerprint(std::array{copied});
    } else {
      using Real = decltype(std::real(T()));
      const platform::Distance distance = device.distance(
          static_cast<const Real*>(output.data.get()), static_cast<const Real*>(copy),
          static_cast<std::int64_t>(output.bytes / sizeof(Real)));
      return distance.whole <= tolerance && distance.worst_stretch <= kStretchMargin * tolerance;
    }
  });
}

}  // namespace

AcceptedOutputs::AcceptedOutputs(PreparedCase& prepared)
    : prepared_(prepared), whole_(prepared.buffers().output_fingerprint()) {
  for (const Buffers::Buffer& buffer : prepared.buffers().all()) {
    if (buffer.is_output()) outputs_.push_back(&buffer);
  }
  const std::int64_t cycle = prepared.problem().cycle;
  for (std::int64_t run = 0; cycle > 1 && run < cycle; ++run) by_run_.push_back(current(run));
}

platform::Fingerprint AcceptedOutputs::current(Part part) const {
  return prepared_.buffers().output_fingerprint(part);
}

void AcceptedOutputs::keep_copy() {
  if (!copies_.empty()) return;
  std::vector<platform::Memory> copies;
  for (const Buffers::Buffer* output : outputs_) {
    if (!copies.emplace_back(prepared_.buffers().allocate_if_room(output->bytes))) return;
    prepared_.device().copy(copies.back().get(), output->data.get(), output->bytes);
  }
  prepared_.device().synchronize();
  copies_ = std::move(copies);
}

bool AcceptedOutputs::is_near_copy() const {
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    if (!is_near(prepared_.device(), *outputs_[i], copies_[i].get(), prepared_.problem().tolerance))
      return false;
  }
  return !copies_.empty();
}

}  // namespace bench::harness
