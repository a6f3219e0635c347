#pragma once

#include <sys/types.h>

#include <future>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace bench::process {

struct Launch {
  std::vector<std::string> words;  ///< The program, which is looked for on the PATH, comes first.
  std::vector<int> cpus{};         ///< Empty for this process's own.

  /// Descriptors of ours, each with the number that the child has it under.
  std::vector<std::pair<int, int>> descriptors{};

  std::vector<std::string> unset{};  ///< Variables to leave out of the environment.
  bool ignores_interrupts = false;

  /// Puts it in a process group of its own, so that signals reach what it starts too. Such a group
  /// may not read the terminal, so it has no input.
  bool own_group = false;
};

class StartError : public std::runtime_error {
 public:
  StartError(const std::string& program, int cause);
  [[nodiscard]] bool not_found() const { return not_found_; }

 private:
  bool not_found_;
};

/// Throws `StartError` unless there is such a program that may be run.
void require_program(const std::string& program);

/// Another program, run directly and not through a shell. It dies with this process or this object.
class ChildProcess {
 public:
  /// Throws `StartError`.
  explicit ChildProcess(const Launch& launch);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Whether it has ended, or does within this time.
  [[nodiscard]] bool wait(double timeout_s) const;

  void signal(int number) const;

  /// Asks it and all that it started to end, and kills those that have not within two seconds.
  void stop() const;

  // These wait for its end.
  [[nodiscard]] double end_s() const { return ending_.get().time_s; }
  [[nodiscard]] int exit_code() const;  ///< As a shell gives it: 128 plus the signal, if any.
  [[nodiscard]] std::string how_it_ended() const;

 private:
  struct Ending {
    int code = 0;
    int signal = 0;
    double time_s = 0;
  };

  pid_t pid_ = 0;
  bool own_group_;
  std::shared_future<Ending> ending_;
};

}  // namespace bench::process
