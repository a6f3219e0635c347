#pragma once

#include <string>
#include <vector>

#include "runner/job.hpp"
#include "studies/ab/site.hpp"

namespace bench::studies {

/// The conditions of one round.
struct Turn {
  std::vector<int> cpus;  ///< Its processes are confined to these, if there are any.
  double limit_s = 0;     ///< A process that takes longer has hung.
};

/// One side of an A/B test: a build of bench, a shell command or a Google Benchmark program.
class Contender {
 public:
  Contender() = default;
  virtual ~Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;

  struct Round {
    Result result;
    bool refused = false;  ///< It failed as a bad request, or for lack of a device or library.
  };

  /// The cases that it is to be asked for.
  [[nodiscard]] virtual std::vector<runner::Job> cases() const = 0;

  /// Measures one round of a case in a fresh process. A crash or a hang gives a failed result, and
  /// so does an interruption.
  virtual Round measure(const runner::Job& job, const Turn& turn) = 0;

  /// The same for several cases in one process. Empty if that cannot be done.
  virtual std::vector<Round> measure_together(const std::vector<const runner::Job*>& /*jobs*/,
                                              const Turn& /*turn*/) {
    return {};
  }

  /// `own`, which describes this program and the machine, with what is known of this side's build.
  [[nodiscard]] virtual RunContext context(RunContext own) const { return own; }
};

/// The program that a user means by this word: a file in the site's folder before one on the PATH.
std::string program_meant_by(const std::string& word, const Site& site);

}  // namespace bench::studies
