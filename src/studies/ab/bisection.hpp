#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "studies/ab/ab_test.hpp"
#include "studies/ab/built_revision.hpp"

namespace bench::studies {

/// Finds the first slow commit. Each commit that it tries is measured in pairs with the good one,
/// so it does not matter if the machine's speed changes during the search.
class Bisection {
 public:
  struct Setup {
    Recipe recipe;
    std::function<std::unique_ptr<Contender>(const Site&)> contender_at;
    std::function<std::vector<runner::Job>(const Contender&, const Contender&)> cases_of;
    AbTest::Rules rules;  ///< For each commit that is tried.
    double tolerance = 0;
    std::function<void(const std::string&)> say;  ///< Is told each step's outcome.
  };

  Bisection(git::Repository repository, Setup setup)
      : repository_(std::move(repository)), setup_(std::move(setup)) {}

  /// The commit's hash. It is empty if the measurements cannot tell, and `say` has then been told
  /// why, or if the user interrupts. Throws `InputError` if `good` or `bad` cannot be measured.
  std::optional<std::string> run(const std::string& good, const std::string& bad);

 private:
  struct Built {
    Built(const Bisection& search, const std::string& commit);

    BuiltRevision revision;
    std::unique_ptr<Contender> contender;
  };

  enum class Finding { good, slow, unclear, broken };

  bool choose_case(const Built& good, const Built& bad);
  Finding try_commit(const Built& base, const std::string& commit, double slow_ratio);
  std::optional<std::string> narrow(const Built& base, const std::string& good, std::string bad);
  bool confirm(const std::string& commit);

  git::Repository repository_;
  Setup setup_;
  runner::Job job_;         // The case that is followed.
  double whole_ratio_ = 1;  // How its cost has grown from the good commit to the bad one.
  double slow_ratio_ = 1;   // A commit is slow if the cost has grown by more than this.
};

}  // namespace bench::studies
