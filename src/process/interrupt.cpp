#include "process/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace bench::process {
namespace {

std::atomic<bool> stop_requested = false;

void request_stop(int /*signal*/) { stop_requested = true; }

}  // namespace

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void catch_interrupts() {
  struct sigaction stop {};  // Without SA_RESTART, so that a wait to open a pipe ends too.
  stop.sa_handler = request_stop;
  sigaction(SIGINT, &stop, nullptr);
  sigaction(SIGTERM, &stop, nullptr);
  const bool under_nohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  if (!under_nohup) sigaction(SIGHUP, &stop, nullptr);
}

void catch_quit() { std::signal(SIGQUIT, request_stop); }

bool interrupted() { return stop_requested; }

}  // namespace bench::process
