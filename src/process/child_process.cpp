#include "process/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "platform/cpu/topology.hpp"
#include "platform/device.hpp"
#include "process/descendants.hpp"
#include "process/guardian.hpp"
#include "text/strings.hpp"

namespace bench::process {
namespace {

// A `Launch` converted in advance to the arrays that exec takes. This process may have threads, so
// the child must do nothing but system calls between the fork and the exec.
class PreparedLaunch {
 public:
  explicit PreparedLaunch(const Launch& launch) : launch_(launch), words_(launch.words) {
    for (std::string& word : words_) arguments_.push_back(word.data());
    arguments_.push_back(nullptr);
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      const std::string name(text.substr(0, text.find('=')));
      if (std::ranges::count(launch.unset, name) == 0 && !launch.set.contains(name))
        environment_.push_back(*entry);
    }
    for (const auto& [name, value] : launch.set)
      assignments_.push_back(fmt::format("{}={}", name, value));
    for (std::string& assignment : assignments_) environment_.push_back(assignment.data());
    environment_.push_back(nullptr);
    for (const int cpu : launch.cpus) CPU_SET_S(cpu, sizeof(mask_), mask_.data());
  }

  // Returns only if it fails. The parent waits until `report` is closed.
  void exec(int report) const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_DFL);
    for (const int stop : {SIGINT, SIGTERM, SIGHUP}) {
      if (launch_.ignores_interrupts) std::signal(stop, SIG_IGN);
    }
    if (launch_.own_group &&
        (setpgid(0, 0) != 0 || dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0))
      return;
    for (const auto& [ours, theirs] : launch_.descriptors) {
      if (dup2(ours, theirs) < 0 || fcntl(theirs, F_SETFD, 0) != 0) return;
    }
    if (!launch_.cpus.empty() && sched_setaffinity(0, sizeof(mask_), mask_.data()) != 0) return;
    if (!launch_.folder.empty() && chdir(launch_.folder.c_str()) != 0) return;
    if (launch_.guarded && !continue_under_guardian(parent_, report)) return;
    execvpe(arguments_[0], arguments_.data(), environment_.data());
  }

 private:
  const Launch& launch_;
  pid_t parent_ = getpid();
  std::vector<std::string> words_;
  std::vector<std::string> assignments_;
  std::vector<char*> arguments_;
  std::vector<char*> environment_;
  std::array<cpu_set_t, platform::kMaxCpus / CPU_SETSIZE> mask_{};
};

Resources resources_of(const rusage& usage) {
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime),
          1024 * static_cast<double>(usage.ru_maxrss)};
}

void reap(pid_t pid) {
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// If the exec fails, the child sends errno back through a pipe. A successful exec closes the pipe
// instead, because it is close-on-exec.
pid_t start_process(const Launch& launch) {
  const PreparedLaunch prepared(launch);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw StartError(launch.words.front(), errno);
  std::signal(SIGCHLD, SIG_DFL);  // If SIGCHLD were ignored, the exit status would be lost.
  const pid_t pid = fork();
  int cause = pid < 0 ? errno : 0;
  if (pid == 0) {
    prepared.exec(ends[1]);
    cause = errno;
    _exit(write(ends[1], &cause, sizeof(cause)) > 0 ? 127 : 126);
  }
  close(ends[1]);
  while (pid > 0 && read(ends[0], &cause, sizeof(cause)) < 0 && errno == EINTR) {
  }
  close(ends[0]);
  if (cause == 0) return pid;
  if (pid > 0) reap(pid);
  throw StartError(launch.words.front(), cause);
}

}  // namespace

StartError::StartError(const std::string& program, int cause)
    : std::runtime_error(fmt::format("cannot run {}: {}", program, std::strerror(cause))),
      not_found_(cause == ENOENT) {}

std::string require_program(const std::string& program) {
  const char* path = std::getenv("PATH");
  const bool is_path = program.find('/') != std::string::npos;
  int cause = ENOENT;
  for (const std::string& folder : split(is_path           ? ""
                                         : path != nullptr ? path
                                                           : "/bin:/usr/bin",
                                         ':')) {
    const std::filesystem::path file = std::filesystem::path(folder) / program;
    std::error_code ignored;
    if (access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file, ignored))
      return file;
    if (std::filesystem::exists(file, ignored)) cause = EACCES;
  }
  throw StartError(program, cause);
}

ChildProcess::ChildProcess(const Launch& launch)
    : pid_(start_process(launch)), own_group_(launch.own_group) {
  // The child is not reaped until the destructor, so that its PID cannot be reused by another
  // process, which we might then signal.
  const auto await_end = [pid = pid_] {
    siginfo_t info{};
    rusage usage{};  // The system call gives this, and the C library's waitid does not.
    while (syscall(SYS_waitid, P_PID, pid, &info, WEXITED | WNOWAIT, &usage) < 0 &&
           errno == EINTR) {
    }
    const bool exited = info.si_code == CLD_EXITED;
    return Ending{exited ? info.si_status : 0, exited ? 0 : info.si_status, platform::now_s(),
                  resources_of(usage)};
  };
  try {
    ending_ = std::async(std::launch::async, await_end);
  } catch (const std::system_error& error) {
    signal(SIGKILL);
    reap(pid_);
    throw std::system_error(error.code(),
                            "cannot start a thread, for lack of memory or of processes");
  }
}

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  ending_.wait();
  reap(pid_);
}

bool ChildProcess::wait(double timeout_s) const {
  return ending_.wait_for(std::chrono::duration<double>(timeout_s)) == std::future_status::ready;
}

void ChildProcess::signal(int number) const {
  // Signal the child directly too if it may have left its process group: when signalling the group
  // fails, and always for SIGKILL.
  if (!own_group_ || kill(-pid_, number) != 0 || number == SIGKILL) kill(pid_, number);
}

void ChildProcess::stop() const {
  // Descendants are signalled one by one, because a program such as timeout moves its children into
  // a separate process group.
  std::vector<int> others = descendants_of(pid_);
  signal(SIGTERM);
  for (const int other : others) {
    if (!own_group_ || getpgid(other) != pid_) kill(other, SIGTERM);
  }
  for (const double end_s = platform::now_s() + 2; platform::now_s() < end_s; usleep(10'000)) {
    std::erase_if(others, [](int other) { return !is_running(other); });
    if (others.empty() && wait(0)) break;
  }
  signal(SIGKILL);
  for (const int other : others) kill(other, SIGKILL);
}

int ChildProcess::exit_code() const {
  const Ending& ending = ending_.get();
  return ending.signal != 0 ? 128 + ending.signal : ending.code;
}

std::string ChildProcess::how_it_ended() const {
  const Ending& ending = ending_.get();
  if (ending.signal == 0) return fmt::format("exited with code {}", ending.code);
  if (ending.signal == SIGKILL) return "was killed, probably for lack of memory";
  return fmt::format("crashed: {} (signal {})", strsignal(ending.signal), ending.signal);
}

}  // namespace bench::process
