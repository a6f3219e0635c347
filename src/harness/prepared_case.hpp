#pragma once

#include "bench/workload.hpp"
#include "harness/buffers.hpp"
#include "harness/loaded_code.hpp"
#include "model/result.hpp"

namespace bench::harness {

Array generate_input(const Workload& workload, const Case& task, const ArraySpec& array,
                     const Random& random);

/// Adds to `inputs` each of the case's input arrays that it lacks, made from the seed.
void generate_inputs(const Workload& workload, const CaseSpec& spec, Arrays& inputs);

/// A case that is ready to run: its arrays are on the device, and its kernel is bound to them.
class PreparedCase final : private Context {
 public:
  /// `inputs` must be complete. They, `spec`, `method` and `outside` must outlive this. `outside`
  /// is the case's implementation if that is not the workload's own.
  PreparedCase(const Workload& workload, const CaseSpec& spec, const Arrays& inputs,
               platform::Device& device, const Method& method, LoadedCode* outside = nullptr);

  /// Queues one run, without transfers.
  void run(Call& call) { kernel_(call); }

  /// As `Device::record`, for work that makes runs.
  std::function<void()> record(const std::function<void()>& work);

  /// The kernels and fills that the first run queues. Empty if it cannot be recorded.
  std::optional<std::int64_t> count_launches();

  /// Null if the kernel is the workload's own.
  [[nodiscard]] LoadedCode* outside() const { return outside_; }
  [[nodiscard]] bool can_use_stream() const {
    return outside_ == nullptr || outside_->can_use_stream();
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Metrics& metrics() const { return metrics_; }
  [[nodiscard]] const std::optional<Choices>& choices() const { return choices_; }
  [[nodiscard]] const MemoryNeed& reserved() const { return reserved_; }
  Buffers& buffers() { return buffers_; }
  platform::Device& device() { return device_; }

 private:
  [[nodiscard]] const Array& host(std::string_view name) const override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  [[nodiscard]] void* stream() const override { return device_.stream(); }
  [[nodiscard]] int threads() const override { return spec_.threads(); }
  [[nodiscard]] bool verifies() const override { return method_.verify; }
  std::size_t fastest(const std::vector<std::function<void()>>& candidates) override;
  void metric(const std::string& name, Metric value) override { metrics_[name] = std::move(value); }
  double time(const std::function<void()>& work) override;
  void reserve(std::int64_t bytes) override;
  void set_work(Work work) override { problem_.work = work; }
  void on_new_constants(const std::function<void()>& redo) override {
    buffers_.on_new_constants(redo);
  }
  Buffer find_input(std::string_view name) override;
  Buffer find_output(std::string_view name) override;
  Buffer add_input(Array array) override;
  Buffer add_constant(Array array) override;
  void* allocate(std::int64_t bytes) override;

  platform::Device& device_;
  const Arrays& inputs_;
  const CaseSpec& spec_;
  const Method& method_;
  LoadedCode* outside_;
  MemoryNeed reserved_;
  Problem problem_;
  Buffers buffers_;
  Metrics metrics_;
  std::optional<Choices> choices_;
  Kernel kernel_;  // Last, so that it goes before the memory that it points into.
};

}  // namespace bench::harness
