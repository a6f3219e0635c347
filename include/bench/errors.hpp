#pragma once

#include <stdexcept>

namespace bench {

/// Bad usage or bad input. Ends the whole run with exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Values that are each valid but cannot go together. A sweep skips the case and gives this reason.
class ImpossibleCase : public InputError {
 public:
  using InputError::InputError;
};

/// A requested device, library or sensor is missing. Exit code 3.
class UnavailableError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Any other exception fails the case that threw it (exit code 4), and the other cases still run.

}  // namespace bench
