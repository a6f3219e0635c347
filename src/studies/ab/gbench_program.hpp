#pragma once

#include <string>
#include <vector>

#include "files/temporary_folder.hpp"
#include "studies/ab/contender.hpp"
#include "studies/ab/site.hpp"

namespace bench::studies {

/// What `CaseSpec::tool` is for its benchmarks.
inline constexpr const char* kGbenchTool = "Google Benchmark";

/// A program that was written with Google Benchmark. A round runs one of its benchmarks.
class GbenchProgram final : public Contender {
 public:
  /// Each of its cases is `model` with another name. Throws `InputError` unless `program` runs and
  /// lists its benchmarks.
  GbenchProgram(std::string program, runner::Job model, Site site);

  [[nodiscard]] std::vector<runner::Job> cases() const override;
  Round measure(const runner::Job& job, const Turn& turn) override;

 private:
  std::string program_;
  runner::Job model_;
  Site site_;
  std::vector<std::string> names_;
  TemporaryFolder scratch_;
};

}  // namespace bench::studies
