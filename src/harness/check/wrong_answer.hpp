#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "model/result.hpp"

namespace bench::harness {

/// Ends the measuring of a case, wherever a check finds a fault. Its message is the case's reason.
class WrongAnswer : public std::runtime_error {
 public:
  WrongAnswer(Check failed, const std::string& reason)
      : std::runtime_error(reason), check(std::move(failed)) {}

  Check check;
};

}  // namespace bench::harness
