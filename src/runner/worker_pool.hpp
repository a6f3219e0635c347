#pragma once

#include <list>
#include <string>
#include <vector>

#include "model/result.hpp"
#include "process/helper_process.hpp"

namespace bench::runner {

/// The worker processes of a run. The built-in code shares one. Each of a user's files gets its
/// own, so that it cannot spoil other code's cases, and is imported only once for a whole sweep.
class WorkerPool {
 public:
  /// Makes the worker for this case the current one, and starts it if there is none.
  void choose_for(const Result& planned);

  [[nodiscard]] const process::HelperProcess& current() const { return workers_.front().process; }

  void end_current() { workers_.pop_front(); }
  void end_all() { workers_.clear(); }

 private:
  struct Entry {
    Entry(std::string made_for, const CaseSpec& spec);

    std::string key;
    process::HelperProcess process;
  };

  std::list<Entry> workers_;  // The one that was used last comes first.
};

}  // namespace bench::runner
