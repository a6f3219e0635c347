#include "harness/run_outputs.hpp"

#include <algorithm>
#include <cmath>

namespace bench::harness {

RunOutputs::RunOutputs(const Workload& workload, const Case& task, PreparedCase& prepared,
                       const Arrays& inputs)
    : workload_(workload), task_(task), buffers_(prepared.buffers()), inputs_(inputs) {
  for (const ArraySpec& array : prepared.problem().arrays) {
    if (array.role == Role::derived) derived_.try_emplace(array.name, array.dtype, array.shape);
  }
}

Outputs RunOutputs::fetch() {
  outputs_ = buffers_.fetch_outputs();
  for (auto& [name, array] : derived_) {
    std::fill(array.bytes().begin(), array.bytes().end(), std::byte(poison_byte(array.dtype())));
    outputs_[name] = &array;
  }
  workload_.derive(task_, *this);
  // Wrong outputs can lead to anything, and results have no NaN.
  std::erase_if(metrics_, [](const auto& metric) {
    const double* number = std::get_if<double>(&metric.second);
    return number != nullptr && !std::isfinite(*number);
  });
  return outputs_;
}

const Array& RunOutputs::input(std::string_view name) const {
  return named(inputs_, name, "input");
}

const Array& RunOutputs::output(std::string_view name) const {
  return *named(outputs_, name, "output");
}

Array& RunOutputs::derived(std::string_view name) { return named(derived_, name, "derived array"); }

}  // namespace bench::harness
