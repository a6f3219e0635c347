#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "bench/array.hpp"
#include "bench/problem.hpp"

namespace bench {

/// What a kernel is told about one run.
class Call {
 public:
  virtual ~Call() = default;

  /// Which run of the problem's cycle this is.
  [[nodiscard]] virtual std::int64_t index() const = 0;

  /// Starts a named stage, which lasts until the next one or the end of the run. Stages are timed
  /// in runs of their own, so the total never contains a stage timer.
  virtual void stage(std::string_view name) = 0;

  /// If not, `stage` does nothing in this run, so the kernel may launch all its stages as one.
  [[nodiscard]] virtual bool wants_stages() const { return true; }

  /// Whether the run is for `--profile`. Mark stages only then if they are too many for the table
  /// that every other run prints.
  [[nodiscard]] virtual bool is_profiled() const { return false; }
};

/// One run: the timed code. On a GPU it queues its work on `Context::stream()` and does not wait.
using Kernel = std::function<void(Call&)>;

/// A fact about a case that goes into its result's `metrics`.
using Metric = std::variant<std::int64_t, double, std::string, std::vector<double>>;

/// The device, as `Workload::prepare` sees it. Pointers are device pointers, valid for as long as
/// the kernel lives. A kernel must not keep the context itself.
class Context {
 public:
  virtual ~Context() = default;

  /// A declared array whose role is `input` or `constant`.
  template <class T>
  const T* input(std::string_view name) {
    return typed<T>(find_input(name));
  }

  /// A declared array whose role is `output` or `in_place`.
  template <class T>
  T* output(std::string_view name) {
    return typed<T>(find_output(name));
  }

  /// Puts an array derived from a `source` (another storage layout, say) on the device, where it
  /// is treated as an `input`.
  template <class T>
  const T* store(Array array) {
    return typed<T>(add_input(std::move(array)));
  }

  /// The same for an array that is treated as a `constant`, such as weights.
  template <class T>
  const T* keep(Array array) {
    return typed<T>(add_constant(std::move(array)));
  }

  /// Uninitialised working memory.
  template <class T>
  T* scratch(std::int64_t count) {
    return static_cast<T*>(allocate(product({count, sizeof(T)})));
  }

  /// The host's copy of any declared input.
  [[nodiscard]] virtual const Array& host(std::string_view name) const = 0;

  /// Copies to, from or within the device, after the work queued so far, and waits for the copy.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  /// The `cudaStream_t` to queue work on; null on the CPU.
  [[nodiscard]] virtual void* stream() const = 0;

  /// How many CPU threads the kernel may use. OpenMP's default is already set to this.
  [[nodiscard]] virtual int threads() const = 0;

  /// False under `--no-verify`. Set-up that makes a check of its own should then leave it out.
  [[nodiscard]] virtual bool verifies() const { return true; }

  /// Times interchangeable ways of doing one thing, and returns the index of the fastest. A
  /// candidate that is already out of the running may be left empty.
  virtual std::size_t fastest(const std::vector<std::function<void()>>& candidates) = 0;

  /// Does set-up work that is worth reporting apart, once, and returns the seconds that it took.
  virtual double time(const std::function<void()>& work) = 0;

  virtual void metric(const std::string& name, Metric value) = 0;

  // For what depends on the inputs' values, and so was not known to `Workload::problem`.

  /// Fails the case unless there is room to build and `store` this many more bytes.
  virtual void reserve(std::int64_t bytes) = 0;
  virtual void set_work(Work work) = 0;

  /// A probe may replace the values of a constant. If set-up has worked something out from one on
  /// the device, such as packed weights, give here the function that queues that work again.
  virtual void on_new_constants(const std::function<void()>& /*redo*/) {}

 protected:
  struct Buffer {
    void* data;
    DType dtype;
  };

  virtual Buffer find_input(std::string_view name) = 0;
  virtual Buffer find_output(std::string_view name) = 0;
  virtual Buffer add_input(Array array) = 0;
  virtual Buffer add_constant(Array array) { return add_input(std::move(array)); }
  virtual void* allocate(std::int64_t bytes) = 0;

 private:
  template <class T>
  static T* typed(Buffer buffer) {
    require_dtype<T>(buffer.dtype);
    return static_cast<T*>(buffer.data);
  }
};

}  // namespace bench
