#pragma once

#include <sys/types.h>

#include <future>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace bench::process {

struct Launch {
  std::vector<std::string> words;  ///< The program, looked up on the PATH, and its arguments.
  std::vector<int> cpus{};         ///< The CPU affinity. Empty to inherit this process's.

  /// File descriptors to pass on, as pairs of the number in this process and the number in the
  /// child.
  std::vector<std::pair<int, int>> descriptors{};

  std::vector<std::string> unset{};          ///< Variables to leave out of the environment.
  std::map<std::string, std::string> set{};  ///< Variables to add to it, or to replace.
  std::string folder{};                      ///< Where it starts. Empty for the current folder.
  bool ignores_interrupts = false;

  /// Puts the child in a process group of its own, so that signals also reach the processes that it
  /// starts. Such a group may not read the terminal, so its standard input is /dev/null.
  bool own_group = false;

  /// Runs it under a guardian, so that all that it starts is killed if this process is. That takes
  /// a second fork, so it is not for a command whose time or memory is to be exact.
  bool guarded = false;
};

/// What a process used, together with the children that it waited for.
struct Resources {
  double cpu_time_s = 0;
  double peak_memory_bytes = 0;  ///< The resident memory of the largest of them.
};

class StartError : public std::runtime_error {
 public:
  StartError(const std::string& program, int cause);
  [[nodiscard]] bool not_found() const { return not_found_; }

 private:
  bool not_found_;
};

/// The path of `program`. Throws `StartError` unless it can be found and is executable.
std::string require_program(const std::string& program);

/// Another program, run directly and not through a shell. It is killed when this process dies or
/// this object is destroyed.
class ChildProcess {
 public:
  /// Throws `StartError`.
  explicit ChildProcess(const Launch& launch);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Waits up to `timeout_s` for the child to end, and returns whether it has.
  [[nodiscard]] bool wait(double timeout_s) const;

  void signal(int number) const;

  /// Sends SIGTERM to the child and its descendants, and then SIGKILL to those that have not ended
  /// within two seconds.
  void stop() const;

  // These block until the child has ended.
  [[nodiscard]] double end_s() const { return ending_.get().time_s; }
  [[nodiscard]] Resources resources() const { return ending_.get().resources; }
  [[nodiscard]] int exit_code() const;  ///< The exit status, or 128 plus the signal, as in a shell.
  [[nodiscard]] std::string how_it_ended() const;

 private:
  struct Ending {
    int code = 0;
    int signal = 0;
    double time_s = 0;
    Resources resources;
  };

  pid_t pid_ = 0;
  bool own_group_;
  std::shared_future<Ending> ending_;
};

}  // namespace bench::process
