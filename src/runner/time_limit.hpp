#pragma once

#include <string>

#include "runner/protocol.hpp"

namespace bench::runner {

/// Says when a case has taken so long that it must be stopped.
class TimeLimit {
 public:
  explicit TimeLimit(const Job& job);

  /// Counts the seconds that have passed since the last call.
  void advance(double seconds);

  /// Counts from zero again.
  void restart() { elapsed_s_ = 0; }

  /// The default limit grows with the time that the worker says it still needs.
  void note(const Progress& news);

  [[nodiscard]] bool has_expired() const { return elapsed_s_ > current_limit_s(); }

  /// The reason for the result of a case that was stopped.
  [[nodiscard]] std::string reason() const;

 private:
  [[nodiscard]] double current_limit_s() const {
    return phase_ == kLoadingPhase ? loading_limit_s_ : limit_s_;
  }

  bool is_default_;
  double allowance_s_;
  double limit_s_;
  double loading_limit_s_;
  double elapsed_s_ = 0;
  std::string phase_;
};

}  // namespace bench::runner
