#include "harness/check/accepted_outputs.hpp"

#include <algorithm>
#include <array>

#include "harness/check/output_errors.hpp"
#include "harness/check/values.hpp"

namespace bench::harness {
namespace {

// If no element is further off than this many tolerances of its own size plus its local scale, then
// no row, column or block is further off than the full check allows.
constexpr double kNearMargin = 4;

platform::Real real_type(DType dtype) {
  switch (dtype) {
    case DType::float16: return platform::Real::float16;
    case DType::bfloat16: return platform::Real::bfloat16;
    case DType::float32:
    case DType::complex64: return platform::Real::float32;
    default: return platform::Real::float64;
  }
}

// A column or a block may be far smaller than its neighbours, and must be judged by its own size.
std::vector<float> scales_of(const Array& output, const ArraySpec& spec) {
  constexpr std::int64_t kValuesAtOnce = 1 << 16;
  OutputErrors sizes(spec.name, output, 0, spec.blocks);
  with_values(output, [&](auto values) {
    for (std::int64_t at = 0; at < std::ssize(values); at += kValuesAtOnce) {
      const auto some = values.subspan(at, std::min(kValuesAtOnce, std::ssize(values) - at));
      sizes.compare(at, std::vector<double>(some.begin(), some.end()));
    }
  });
  return sizes.local_scales();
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
  platform::Device& device = prepared_.device();
  const auto copy_of = [&](const void* data, std::size_t bytes) {
    platform::Memory memory = prepared_.buffers().allocate_if_room(bytes);
    if (memory) device.copy(memory.get(), data, bytes);
    device.synchronize();
    return memory;
  };
  std::vector<Copy> copies;
  for (const Buffers::Buffer* output : outputs_) {
    Copy& copy = copies.emplace_back(Copy{output, copy_of(output->data.get(), output->bytes), {}});
    if (!copy.values) return;
    if (holds_integers(output->spec.dtype)) continue;
    const std::vector<float> scales = scales_of(output->fetched.value(), output->spec);
    copy.scales = copy_of(scales.data(), scales.size() * sizeof(float));
    if (!copy.scales) return;
  }
  copies_ = std::move(copies);
}

bool AcceptedOutputs::is_near_copy() const {
  return !copies_.empty() &&
         std::ranges::all_of(copies_, [&](const Copy& copy) { return is_near(copy); });
}

bool AcceptedOutputs::is_near(const Copy& copy) const {
  platform::Device& device = prepared_.device();
  const Buffers::Buffer& output = *copy.output;
  if (!copy.scales) {
    const std::span copied(static_cast<std::byte*>(copy.values.get()), output.bytes);
    return device.fingerprint(std::array{output.region()}) ==
           device.fingerprint(std::array{copied});
  }
  const platform::Distance distance = device.distance(
      {real_type(output.spec.dtype), output.data.get(), copy.values.get(),
       static_cast<const float*>(copy.scales.get()), value_count(output.fetched.value())});
  const double tolerance = output.spec.tolerance.value_or(prepared_.problem().tolerance);
  return distance.whole() <= tolerance && distance.worst_element <= kNearMargin * tolerance;
}

}  // namespace bench::harness
