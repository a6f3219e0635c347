#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "studies/ab/contender.hpp"
#include "studies/ab/site.hpp"

namespace bench::studies {

/// What `CaseSpec::tool` is for a command.
inline constexpr const char* kShellTool = "shell";

/// A command for /bin/sh. A round is one run of it, from its start to its end.
class ShellCommand final : public Contender {
 public:
  /// `job` is the case that both sides share. Its warm-up runs come before the first round.
  ShellCommand(std::string text, runner::Job job, Site site);

  [[nodiscard]] std::vector<runner::Job> cases() const override { return {job_}; }
  Round measure(const runner::Job& job, const Turn& turn) override;

 private:
  [[nodiscard]] Result run_once(const Turn& turn) const;

  std::string text_;
  runner::Job job_;
  Site site_;
  std::int64_t warmups_left_;
};

}  // namespace bench::studies
