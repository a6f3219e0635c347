#include "runner/worker_process.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "runner/worker.hpp"

namespace bench::runner {
namespace {

constexpr double kPatienceS = 30;
constexpr const char* kSelf = "/proc/self/exe";

// Tools that follow child processes want the real path. If a rebuild has replaced that file, the
// link still leads to the program that is running.
std::string own_program() {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::read_symlink(kSelf, error);
  return std::filesystem::equivalent(path, kSelf, error) ? path.string() : kSelf;
}

}  // namespace

WorkerProcess::WorkerProcess(std::vector<int> cpus) : cpus_(std::move(cpus)) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  channel_.emplace(sockets[0]);
  const process::Channel other_end(sockets[1]);
  process_.emplace(
      process::Launch{.words = {own_program(), kWorkerArgument},
                      .cpus = cpus_,
                      .descriptors = {{sockets[1], kWorkerSocket}, {STDERR_FILENO, STDOUT_FILENO}},
                      // These would give a kernel fewer threads than its result says.
                      .unset = {"OMP_THREAD_LIMIT", "OMP_DYNAMIC"},
                      .ignores_interrupts = true});
}

WorkerProcess::~WorkerProcess() {
  channel_->finish();
  static_cast<void>(process_->wait(kPatienceS));
}

void WorkerProcess::kill() const { process_->signal(SIGKILL); }

std::string WorkerProcess::how_it_ended() const { return "the worker " + process_->how_it_ended(); }

}  // namespace bench::runner
