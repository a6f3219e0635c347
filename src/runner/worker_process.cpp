#include "runner/worker_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "platform/topology.hpp"
#include "runner/worker.hpp"

namespace bench::runner {
namespace {

constexpr int kPatienceMs = 30'000;
constexpr const char* kSelf = "/proc/self/exe";

// These would give a kernel fewer threads than its result says.
std::vector<char*> worker_environment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("OMP_THREAD_LIMIT=") && !text.starts_with("OMP_DYNAMIC=")) {
      kept.push_back(*entry);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

// Tools that follow child processes want the real path. If a rebuild has replaced that file, the
// link still leads to the program that is running.
std::string own_program() {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::read_symlink(kSelf, error);
  return std::filesystem::equivalent(path, kSelf, error) ? path.string() : kSelf;
}

}  // namespace

WorkerProcess::WorkerProcess(std::vector<int> cpus) : cpus_(std::move(cpus)) {
  std::array<cpu_set_t, platform::kMaxCpus / CPU_SETSIZE> mask{};
  for (const int cpu : cpus_) CPU_SET_S(cpu, sizeof(mask), mask.data());
  std::string program = own_program();
  std::string argument = kWorkerArgument;
  const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
  const std::vector<char*> environment = worker_environment();

  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  channel_.emplace(sockets[0]);
  const Channel other_end(sockets[1]);
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  if (pid_ > 0) return;

  // The runner may have threads, so from here to the exec there are only system calls.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int stop : {SIGINT, SIGTERM, SIGHUP}) std::signal(stop, SIG_IGN);
  const bool ready = dup2(sockets[1], kWorkerSocket) >= 0 &&
                     fcntl(kWorkerSocket, F_SETFD, 0) == 0 &&
                     dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 &&
                     sched_setaffinity(0, sizeof(mask), mask.data()) == 0;
  if (ready) execve(arguments[0], arguments.data(), environment.data());
  _exit(127);
}

WorkerProcess::~WorkerProcess() {
  if (pid_ <= 0) return;
  channel_->finish();
  if (!channel_->wait(kPatienceMs)) ::kill(pid_, SIGKILL);
  reap();
}

std::string WorkerProcess::kill() {
  ::kill(pid_, SIGKILL);
  const int status = reap();
  if (WIFEXITED(status)) return fmt::format("the worker exited with code {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "the worker was killed, probably for lack of memory";
  return fmt::format("the worker crashed: {} (signal {})", strsignal(WTERMSIG(status)),
                     WTERMSIG(status));
}

int WorkerProcess::reap() {
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

}  // namespace bench::runner
