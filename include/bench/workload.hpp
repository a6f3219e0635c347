#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/array.hpp"
#include "bench/chart.hpp"
#include "bench/context.hpp"
#include "bench/errors.hpp"
#include "bench/outside_code.hpp"
#include "bench/parameters.hpp"
#include "bench/problem.hpp"
#include "bench/random.hpp"
#include "bench/summary.hpp"
#include "bench/verifier.hpp"

namespace bench {

struct Description {
  std::string name;  ///< The command that runs the workload.
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<Impl> impls = {Impl::tuned};
  std::vector<DeviceKind> devices = {DeviceKind::cpu};
  std::optional<Survey> survey{};
  std::vector<ChartSpec> charts{};
  std::string file{};  ///< The Python file that defines the workload, if one does.

  /// What names the workload on a command line.
  [[nodiscard]] const std::string& word() const { return file.empty() ? name : file; }
};

/// The shapes of the arrays in a user's `--input` file.
class InputShapes {
 public:
  virtual ~InputShapes() = default;

  [[nodiscard]] virtual bool contains(const std::string& name) const = 0;

  /// Throws `InputError` unless the file has this array and it has `rank` axes, none of them empty.
  [[nodiscard]] virtual Shape shape(const std::string& name, std::size_t rank) const = 0;

  /// How many axes an array has. Throws `InputError` if the file lacks it.
  [[nodiscard]] virtual std::size_t rank(const std::string& name) const {
    throw InputError("the rank of " + name + " is unknown");
  }

  /// The values of an array that holds sizes. Throws `InputError` unless it is a short list.
  [[nodiscard]] virtual Shape sizes(const std::string& name) const {
    throw InputError("the values of " + name + " are unknown");
  }
};

/// A finished run, as `Workload::derive` sees it. All of its arrays are in host memory.
class Derivation {
 public:
  virtual ~Derivation() = default;

  [[nodiscard]] virtual const Array& input(std::string_view name) const = 0;
  [[nodiscard]] virtual const Array& output(std::string_view name) const = 0;

  /// A declared array whose role is `derived`, to be filled.
  virtual Array& derived(std::string_view name) = 0;

  virtual void metric(const std::string& name, Metric value) = 0;
};

/// Something to measure. A workload holds no state and reads no clock. The harness calls these in
/// the order in which they stand here.
class Workload {
 public:
  virtual ~Workload() = default;

  [[nodiscard]] virtual Description describe() const = 0;

  /// Takes the sizes from an `--input` file, and sets to null what the file's values replace.
  /// Without this, a file's arrays must have the shapes that the flags give.
  virtual void adopt(const InputShapes& /*file*/, Params& /*params*/) const {}

  /// Fills in defaults that depend on other parameters, and sets to null what does not apply.
  /// Throws `ImpossibleCase` for values that cannot go together.
  virtual void resolve(Params& /*params*/) const {}

  /// Declares the arrays and the work. Must be quick: it is called for every case before any runs.
  [[nodiscard]] virtual Problem problem(const Case& task) const = 0;

  /// Fills one input from `random`, which is seeded for that array. By default: uniform in ±1.
  /// Cases that differ only in device, implementation or variants share their inputs.
  virtual void generate(const Case& /*task*/, const std::string& /*name*/, const Random& random,
                        Array& array) const {
    random.fill(array, -1, 1);
  }

  /// Does the untimed set-up and returns the timed code. Nothing may be computed here that a real
  /// caller would have to compute again for each run.
  [[nodiscard]] virtual Kernel prepare(const Case& task, Context& context) const = 0;

  /// Takes the place of `prepare` for an implementation from a user's file. By default that gets
  /// the declared arrays by their names, which is enough unless one of them is a `source`.
  [[nodiscard]] virtual Kernel prepare_outside(const Case& task, Context& context,
                                               OutsideCode& code) const;

  /// Fills the `derived` arrays from the outputs of one cycle, which are not yet checked.
  virtual void derive(const Case& /*task*/, Derivation& /*run*/) const {}

  /// Computes the right answer from the verifier's inputs, in float64, and hands it over.
  virtual void verify(const Case& task, Verifier& verifier) const = 0;

  /// Called only if outputs are too far from the reference. It may state the errors of a plain
  /// evaluation in the kernel's precision, and then returns true. Otherwise the harness estimates
  /// them by changing the inputs' last bits, which does not show errors that build up in long sums.
  virtual bool estimate_rounding(const Case& /*task*/, RoundingErrors& /*errors*/) const {
    return false;
  }

  /// Called only if the outputs are wrong. If these inputs lead to a value that is too large for a
  /// type in which the kernel may store it, this says so in a sentence that starts in lower case.
  [[nodiscard]] virtual std::optional<std::string> find_overflow(const Case& /*task*/,
                                                                 const Arrays& /*inputs*/) const {
    return std::nullopt;
  }

  [[nodiscard]] virtual std::vector<Probe> probes(const Case& /*task*/) const { return {}; }

  /// Tables to show after the results, from the cases that went well, in the order that they ran.
  [[nodiscard]] virtual std::vector<Summary> summarise(
      const std::vector<Finding>& /*findings*/) const {
    return {};
  }
};

}  // namespace bench
