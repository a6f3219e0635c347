#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/channel.hpp"
#include "process/child_process.hpp"

namespace bench::process {

/// The descriptor at which a helper finds its end of the channel.
inline constexpr int kHelperSocket = 3;

/// A child that works for this process over a channel, confined to `cpus`. It cannot write to
/// standard output, does not see Ctrl-C, and dies with this process.
class HelperProcess {
 public:
  /// Throws `StartError`.
  HelperProcess(std::vector<std::string> words, std::vector<int> cpus);

  /// Lets an idle helper end by itself, so that profilers and sanitizers can report.
  ~HelperProcess();
  HelperProcess(const HelperProcess&) = delete;
  HelperProcess& operator=(const HelperProcess&) = delete;

  [[nodiscard]] const Channel& channel() const { return *channel_; }

  void kill() const;

  /// For a helper that is Python: has it print where it is, and then kills it.
  void kill_with_traceback() const;

  /// Waits for its end.
  [[nodiscard]] std::string how_it_ended() const { return process_->how_it_ended(); }

 private:
  std::optional<Channel> channel_;
  std::optional<ChildProcess> process_;
};

/// For a helper: the PID of the process that it works for. That is not its parent if a script
/// stands between them, as one may for Python.
int helped_process();

/// A path at which a child finds the program that is running.
std::string own_program();

}  // namespace bench::process
