#pragma once

#include <algorithm>

#include "io/npz_reader.hpp"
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

  void check_golden(const Workload& workload, const std::string& name, const Flags& flags,
                    double tolerance, double reference_tolerance = 1e-12) {
    const io::NpzReader golden(data_path(name + ".out.npz"));
    for (const Impl impl : impls()) {
      SCOPED_TRACE(name + " " + name_of(impl));
      runner::Request request = request_for(flags, impl);
      request.input = data_path(name + ".in.npz");
      const CaseSpec spec = spec_for(workload, request);
      std::size_t compared = 0;
      harness::Observer observer;
      observer.outputs = [&](const harness::Outputs& outputs) {
        for (const auto& [output, array] : outputs) {
          const Array wanted = golden.read(output, DType::float64);
          ASSERT_EQ(array->shape(), wanted.shape());
          const std::span expected(wanted.data<double>(), wanted.size());
          if (array->dtype() == DType::int32) {
            EXPECT_TRUE(std::equal(expected.begin(), expected.end(), array->data<std::int32_t>()))
                << output;
          } else if (impl == Impl::reference) {
            EXPECT_LE(relative_error(array->data<double>(), expected), reference_tolerance)
                << output;
          } else {
            EXPECT_LE(relative_error(array->data<float>(), expected), tolerance) << output;
          }
          ++compared;
        }
      };
      const Problem problem = workload.problem(spec.task());
      const Result result = measure(
          workload, spec, runner::read_inputs(io::NpzReader(*request.input), problem), observer);
      EXPECT_EQ(result.status, Status::ok) << result.reason;
      EXPECT_GT(compared, 0);
    }
  }

  Result expect_ok(const Workload& workload, const Flags& flags, Impl impl = Impl::tuned) {
    Result result = measure(workload, spec_for(workload, request_for(flags, impl)));
    EXPECT_EQ(result.status, Status::ok)
        << ::testing::PrintToString(flags) << " " << name_of(impl) << ": " << result.reason;
    return result;
  }
};

}  // namespace bench::testing
