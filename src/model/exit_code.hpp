#pragma once

namespace bench {

enum ExitCode {
  kDone = 0,
  kAnswerIsNo = 1,
  kBadInput = 2,
  kUnavailable = 3,
  kCaseFailed = 4,
  kWrapperFailed = 125,  ///< In place of 2 to 4, which a wrapped command might have given.
  kInterrupted = 130,
  kReaderHasGone = 141,  ///< A run stopped early for that reason. Shells give this for SIGPIPE.
};

}  // namespace bench
