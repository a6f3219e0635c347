#pragma once

#include "arrays/npz_reader.hpp"
#include "runner/input_file.hpp"
#include "support/devices.hpp"
#include "support/numbers.hpp"

namespace bench::testing {

using Flags = std::map<std::string, std::string>;

/// Measures and checks whole workloads.
class WorkloadTest : public DeviceTest {
 protected:
  static std::vector<Impl> impls() {
    if (on_gpu()) return {Impl::baseline, Impl::tuned};
    return {Impl::reference, Impl::baseline, Impl::tuned};
  }

  static runner::Request request_for(const Flags& flags, Impl impl = Impl::tuned) {
    runner::Request request;
    request.params = flags;
    request.impls = {impl};
    return request;
  }

  /// Runs every form on `stem`.in.npz, and compares each output with `stem`.out.npz.
  void check_golden(const Workload& workload, const std::string& stem, const Flags& flags,
                    double tolerance, double reference_tolerance = 1e-12) {
    const arrays::NpzReader golden(data_path(stem + ".out.npz"));
    for (const Impl impl : impls()) {
      SCOPED_TRACE(stem + " " + name_of(impl));
      runner::Request request = request_for(flags, impl);
      request.inputs = {data_path(stem + ".in.npz")};
      const CaseSpec spec = spec_for(workload, request);
      const Problem problem = workload.problem(spec.task());
      std::size_t compared = 0;
      harness::Observer observer;
      observer.outputs = [&](const harness::Outputs& outputs) {
        for (const ArraySpec& declared : problem.arrays) {
          if (declared.is_given() && declared.role != Role::in_place) continue;
          const Array found = resized(*outputs.at(declared.name), declared.file_shape());
          const Array wanted = golden.read(declared.name, DType::complex128);
          ASSERT_EQ(found.shape(), wanted.shape());
          const double allowed = impl == Impl::reference ? reference_tolerance : tolerance;
          EXPECT_LE(relative_error(found, wanted), found.dtype() == DType::int32 ? 0 : allowed)
              << declared.name;
          ++compared;
        }
      };
      const Result result = measure(
          workload, spec, runner::read_inputs(arrays::NpzReader(request.inputs.front()), problem),
          observer);
      EXPECT_EQ(result.status, Status::ok) << result.reason;
      EXPECT_GT(compared, 0);
      if (result.choices) golden_candidates_ = std::ranges::max(result.choices->candidates);
    }
  }

  /// The same with each of the tuned form's candidates as the fastest.
  void check_golden_with_every_candidate(const Workload& workload, const std::string& stem,
                                         const Flags& flags, double tolerance,
                                         double reference_tolerance = 1e-12) {
    golden_candidates_ = 1;
    for (std::int64_t chosen = 0; chosen < golden_candidates_; ++chosen) {
      method.choices = {chosen};
      check_golden(workload, stem, flags, tolerance, reference_tolerance);
    }
  }

  Result expect_ok(const Workload& workload, const Flags& flags, Impl impl = Impl::tuned) {
    Result result = measure(workload, spec_for(workload, request_for(flags, impl)));
    EXPECT_EQ(result.status, Status::ok)
        << ::testing::PrintToString(flags) << " " << name_of(impl) << ": " << result.reason;
    return result;
  }

  void expect_every_form_ok(const Workload& workload, const Flags& flags) {
    method.choices = {0};
    expect_ok(workload, flags, Impl::baseline);
    expect_every_candidate_ok(workload, flags);
  }

  /// Checks the tuned form with each of its candidates as the fastest.
  void expect_every_candidate_ok(const Workload& workload, const Flags& flags) {
    for (std::int64_t chosen = 0, most = 1; chosen < most; ++chosen) {
      SCOPED_TRACE(chosen);
      method.choices = {chosen};
      const Result result = expect_ok(workload, flags);
      most = std::max(most, std::ranges::max(result.choices.value().candidates));
    }
  }

 private:
  std::int64_t golden_candidates_ = 1;
};

}  // namespace bench::testing
