#include "process/guardian.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "process/descendants.hpp"

namespace bench::process {
namespace {

// One may start another while it is being killed, so this goes on until there are none.
void kill_descendants() {
  do {
    for (const int descendant : descendants_of(getpid())) kill(descendant, SIGKILL);
  } while (waitpid(-1, nullptr, 0) > 0);
}

// Both the end of a child and that of the parent arrive as SIGCHLD.
[[noreturn]] void guard(pid_t parent, pid_t child) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  while (getppid() == parent) {
    int status = 0;
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended == child) _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    if (ended <= 0) sigwaitinfo(&awaited, nullptr);
  }
  kill_descendants();
  _exit(128 + SIGKILL);
}

}  // namespace

bool continue_under_guardian(pid_t parent, int descriptor) {
  // A signal to the group is for the command, which may take its time to end.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  sigprocmask(SIG_BLOCK, &blocked, &before);
  prctl(PR_SET_PDEATHSIG, SIGCHLD);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = fork();
  if (child > 0) {
    close(descriptor);
    guard(parent, child);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return child == 0;
}

}  // namespace bench::process
