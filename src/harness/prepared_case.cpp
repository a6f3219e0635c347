#include "harness/prepared_case.hpp"

#include <omp.h>

#include <algorithm>

#include "harness/memory.hpp"
#include "harness/tournament.hpp"

namespace bench::harness {

Array generate_input(const Workload& workload, const Case& task, const ArraySpec& array,
                     const Random& random) {
  Array made(array.dtype, array.file_shape());
  workload.generate(task, array.name, random, made);
  return array.distinct ? resized(made, array.shape) : std::move(made);
}

void generate_inputs(const Workload& workload, const CaseSpec& spec, Arrays& inputs) {
  omp_set_num_threads(spec.threads());
  const Case task = spec.task();
  const Problem problem = workload.problem(task);
  for (const ArraySpec& array : problem.arrays) {
    if (!array.is_given() || inputs.contains(array.name)) continue;
    inputs.emplace(array.name,
                   generate_input(workload, task, array, Random(task.seed, array.name)));
  }
}

PreparedCase::PreparedCase(const Workload& workload, const CaseSpec& spec, const Arrays& inputs,
                           platform::Device& device, const Method& method, LoadedCode* outside)
    : device_(device),
      inputs_(inputs),
      spec_(spec),
      method_(method),
      outside_(outside),
      problem_(workload.problem(spec.task())),
      buffers_(device, problem_, spec.settings, inputs) {
  omp_set_num_threads(spec.threads());
  if (outside == nullptr) {
    kernel_ = workload.prepare(spec.task(), *this);
  } else {
    kernel_ = workload.prepare_outside(spec.task(), *this, *outside);
    buffers_.on_new_constants([outside] { outside->redo_set_up(); });
    buffers_.on_reading_outputs([outside] { outside->collect(); });
  }
  device_.synchronize();
}

std::function<void()> PreparedCase::record(const std::function<void()>& work) {
  if (outside_ == nullptr) return device_.record(work);
  std::function<void()> replay;
  const auto after_replay = outside_->while_recording([&] { replay = device_.record(work); });
  if (!replay) return {};
  return [replay, after_replay] {
    replay();
    after_replay();
  };
}

std::optional<std::int64_t> PreparedCase::count_launches() {
  struct FirstCall final : Call {
    [[nodiscard]] std::int64_t index() const override { return 0; }
    void stage(std::string_view /*name*/) override {}
  } call;
  std::optional<std::int64_t> launches;
  const auto count = [&] { launches = device_.count_launches([&] { run(call); }); };
  if (outside_ == nullptr) {
    count();
  } else if (outside_->can_use_stream()) {
    outside_->while_recording(count);
  }
  return launches;
}

const Array& PreparedCase::host(std::string_view name) const {
  return named(inputs_, name, "input");
}

void PreparedCase::copy(void* to, const void* from, std::size_t bytes) {
  device_.copy(to, from, bytes);
  device_.synchronize();
}

std::size_t PreparedCase::fastest(const std::vector<std::function<void()>>& candidates) {
  if (!choices_) choices_.emplace();
  const std::vector<std::int64_t>& given = method_.choices;
  const std::size_t turn = choices_->chosen.size();
  const std::size_t chosen =
      given.empty()
          ? find_fastest(device_, spec_.settings.clock, candidates)
          : std::min<std::size_t>(given[std::min(turn, given.size() - 1)], candidates.size() - 1);
  choices_->chosen.push_back(static_cast<std::int64_t>(chosen));
  choices_->candidates.push_back(std::ssize(candidates));
  return chosen;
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
  require_memory(need, spec_, device_, method_.sysfs_root);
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
  const Buffers::Buffer& buffer = buffers_.adopt(std::move(array), Role::input);
  return {buffer.data.get(), buffer.spec.dtype};
}

Context::Buffer PreparedCase::add_constant(Array array) {
  const Buffers::Buffer& buffer = buffers_.adopt(std::move(array), Role::constant);
  return {buffer.data.get(), buffer.spec.dtype};
}

void* PreparedCase::allocate(std::int64_t bytes) {
  return buffers_.add_scratch(static_cast<std::size_t>(bytes));
}

}  // namespace bench::harness
