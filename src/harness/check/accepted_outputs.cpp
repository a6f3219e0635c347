#include "harness/check/accepted_outputs.hpp"

#include <algorithm>
#include <array>
#include <complex>

#include "harness/check/output_errors.hpp"

namespace bench::harness {
namespace {

// With this margin, no element of a stretch can be further off than the full check allows.
constexpr double kStretchMargin = 4;

// A column or a short block may be far smaller than its neighbours, and then its errors do not show
// in any stretch.
template <class Real>
bool parts_are_near(const Array& found, const ArraySpec& spec, std::span<const Real> copy,
                    double tolerance) {
  constexpr std::int64_t kValuesAtOnce = 1 << 16;
  OutputErrors errors(spec.name, found, tolerance, spec.blocks);
  std::vector<double> accepted;
  for (std::int64_t at = 0; at < std::ssize(copy); at += kValuesAtOnce) {
    const auto some = copy.subspan(at, std::min(kValuesAtOnce, std::ssize(copy) - at));
    accepted.assign(some.begin(), some.end());
    errors.compare(at, accepted);
  }
  return copy.empty() || errors.judge().fault.empty();
}

bool is_near(platform::Device& device, const Buffers::Buffer& output, void* copy,
             double tolerance) {
  return visit_dtype(output.spec.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const std::span copied(static_cast<std::byte*>(copy), output.bytes);
      return device.fingerprint(std::array{output.region()}) ==
             device.fingerprint(std::array{copied});
    } else {
      using Real = decltype(std::real(T()));
      const std::span copied(static_cast<const Real*>(copy), output.bytes / sizeof(Real));
      const platform::Distance distance = device.distance(
          static_cast<const Real*>(output.data.get()), copied.data(), std::ssize(copied));
      const bool is_close =
          distance.whole <= tolerance && distance.worst_stretch <= kStretchMargin * tolerance;
      // Fetching a GPU's outputs would leave it idle between samples, which changes their times.
      if (!is_close || !device.is_host() || !output.fetched) return is_close;
      return parts_are_near(*output.fetched, output.spec, copied, tolerance);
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
