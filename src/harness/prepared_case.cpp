#include "harness/prepared_case.hpp"

#include <omp.h>

#include <stdexcept>

#include "harness/memory.hpp"
#include "harness/tournament.hpp"

namespace bench::harness {

void generate_inputs(const Workload& workload, const CaseSpec& spec, Arrays& inputs) {
  omp_set_num_threads(spec.threads());
  const Case task = spec.task();
  const Problem problem = workload.problem(task);
  for (const ArraySpec& array : problem.arrays) {
    if (array.role == Role::output || inputs.contains(array.name)) continue;
    Array& made = inputs.try_emplace(array.name, array.dtype, array.shape).first->second;
    workload.generate(task, array.name, Random(task.seed, array.name), made);
  }
}

PreparedCase::PreparedCase(const Workload& workload, const CaseSpec& spec, const Arrays& inputs,
                           platform::Device& device, std::string sysfs_root)
    : device_(device),
      inputs_(inputs),
      spec_(spec),
      sysfs_root_(std::move(sysfs_root)),
      problem_(workload.problem(spec.task())),
      buffers_(device, problem_, spec.settings, inputs) {
  omp_set_num_threads(spec.threads());
  kernel_ = workload.prepare(spec.task(), *this);
  device_.synchronize();
}

const Array& PreparedCase::host(std::string_view name) const {
  const auto found = inputs_.find(name);
  if (found == inputs_.end()) throw std::logic_error("no input is called " + std::string(name));
  return found->second;
}

void PreparedCase::copy(void* to, const void* from, std::size_t bytes) {
  device_.copy(to, from, bytes);
  device_.synchronize();
}

std::size_t PreparedCase::fastest(const std::vector<std::function<void()>>& candidates) {
  return find_fastest(device_, candidates);
}

double PreparedCase::time(const std::function<void()>& work) {
  device_.synchronize();
  const double before_s = platform::now_s();
  work();
  device_.synchronize();
  return platform::now_s() - before_s;
}

void PreparedCase::reserve(std::int64_t bytes) {
  const MemoryNeed need{bytes, product({bytes, spec_.settings.transfers() ? 2 : 1})};
  require_memory(need, spec_, device_, sysfs_root_);
  reserved_ += need;
}

Context::Buffer PreparedCase::find_input(std::string_view name) {
  const Buffers::Buffer& buffer = buffers_.input(name);
  return {buffer.data.get(), buffer.spec.dtype};
}

Context::Buffer PreparedCase::find_output(std::string_view name) {
  const Buffers::Buffer& buffer = buffers_.output(name);
  return {buffer.data.get(), buffer.spec.dtype};
}

Context::Buffer PreparedCase::add_input(Array array) {
  const Buffers::Buffer& buffer = buffers_.add_input(std::move(array));
  return {buffer.data.get(), buffer.spec.dtype};
}

void* PreparedCase::allocate(std::int64_t bytes) {
  return buffers_.add_scratch(static_cast<std::size_t>(bytes));
}

}  // namespace bench::harness
