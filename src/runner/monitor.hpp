#pragma once

#include <cstddef>
#include <string>

#include "runner/protocol.hpp"

namespace bench::runner {

/// Receives the progress of a run. The command line shows it on standard error.
class Monitor {
 public:
  virtual ~Monitor() = default;

  /// How many cases are still to begin, as far as is known.
  virtual void expect(std::size_t cases) = 0;

  virtual void begin_case(std::string name, double max_time_s) = 0;

  /// Called at each change of phase, and a few times a second with null in between.
  virtual void update(const Progress* news) = 0;

  /// Makes way for other output.
  virtual void clear() = 0;

  virtual void warn(const std::string& message) = 0;
  virtual void report_error(const std::string& message) = 0;
};

}  // namespace bench::runner
