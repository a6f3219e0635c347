#include "process/captured.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "platform/device.hpp"
#include "process/child_process.hpp"
#include "process/interrupt.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::process {
namespace {

// Takes a child's output. Unlike a pipe, it never fills up.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("output", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  }
  ~Capture() { close(descriptor_); }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] std::string text() const {
    constexpr off_t kLongest = 64 << 20;
    std::string bytes(std::clamp<off_t>(lseek(descriptor_, 0, SEEK_END), 0, kLongest), '\0');
    bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

 private:
  int descriptor_;
};

}  // namespace

Transcript run_captured(const std::vector<std::string>& words, const std::vector<int>& cpus,
                        double limit_s) {
  const Capture output;
  const Capture errors;
  const ChildProcess child(
      {.words = words,
       .cpus = cpus,
       .descriptors = {{output.descriptor(), STDOUT_FILENO}, {errors.descriptor(), STDERR_FILENO}},
       .own_group = true});
  for (const double end_s = platform::now_s() + limit_s; !child.wait(0.25);) {
    if (interrupted() || platform::now_s() > end_s)
      return {"", "it did not finish within " + format_duration(limit_s)};
  }
  std::vector<std::string> lines = split(errors.text(), '\n');
  std::erase(lines, "");
  return {output.text(), lines.empty() ? "it " + child.how_it_ended() : lines.back(),
          child.exit_code()};
}

}  // namespace bench::process
