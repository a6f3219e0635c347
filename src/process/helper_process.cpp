#include "process/helper_process.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "platform/cpu/spinning.hpp"

namespace bench::process {

HelperProcess::HelperProcess(std::vector<std::string> words, std::vector<int> cpus) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  channel_.emplace(sockets[0]);
  const Channel other_end(sockets[1]);
  process_.emplace(
      Launch{.words = std::move(words),
             .cpus = std::move(cpus),
             .descriptors = {{sockets[1], kHelperSocket}, {STDERR_FILENO, STDOUT_FILENO}},
             // These would give a kernel fewer threads than its result says.
             .unset = {"OMP_THREAD_LIMIT", "OMP_DYNAMIC"},
             .set = platform::brief_spin_variables(),
             .ignores_interrupts = true});
}

HelperProcess::~HelperProcess() {
  constexpr double kPatienceS = 30;
  channel_->finish();
  static_cast<void>(process_->wait(kPatienceS));
}

void HelperProcess::kill() const { process_->signal(SIGKILL); }

void HelperProcess::kill_with_traceback() const {
  constexpr double kPrintingS = 0.3;
  process_->signal(SIGUSR1);
  static_cast<void>(process_->wait(kPrintingS));
  kill();
}

int helped_process() {
  ucred peer{};
  socklen_t size = sizeof(peer);
  const bool is_known = getsockopt(kHelperSocket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
  // Some sandboxes answer with the caller's own.
  return is_known && peer.pid != getpid() ? peer.pid : getppid();
}

// Tools that follow child processes want the real path. If a rebuild has replaced that file, the
// link still leads to the program that is running.
std::string own_program() {
  const std::string link = "/proc/" + std::to_string(getpid()) + "/exe";
  std::error_code error;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", error);
  return std::filesystem::equivalent(path, "/proc/self/exe", error) ? path.string() : link;
}

}  // namespace bench::process
