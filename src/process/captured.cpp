#include "process/captured.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "platform/device.hpp"
#include "process/interrupt.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::process {
namespace {

// Takes a child's output. Unlike a pipe, it never fills up.
class Capture {
 public:
  explicit Capture(bool keeps = true)
      : descriptor_(keeps ? memfd_create("output", MFD_CLOEXEC)
                          : open("/dev/null", O_RDWR | O_CLOEXEC)) {
    if (descriptor_ < 0)
      throw std::system_error(errno, std::generic_category(), "cannot take a program's output");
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

Transcript run_captured(Launch launch, double limit_s, StandardOutput handling) {
  const Capture output(handling == StandardOutput::kept);
  const Capture errors;
  const Capture& first = handling == StandardOutput::with_errors ? errors : output;
  launch.descriptors = {{first.descriptor(), STDOUT_FILENO}, {errors.descriptor(), STDERR_FILENO}};
  launch.own_group = true;
  const double start_s = platform::now_s();
  const ChildProcess child(launch);
  while (!child.wait(0.25)) {
    if (!interrupted() && platform::now_s() - start_s <= limit_s) continue;
    child.stop();
    return {"", "it did not finish within " + format_duration(limit_s)};
  }
  Transcript transcript{output.text(),    "it " + child.how_it_ended(), child.exit_code(),
                        errors.text(),    child.how_it_ended(),         child.end_s() - start_s,
                        child.resources()};
  if (const std::string said = trim(transcript.errors); !said.empty())
    transcript.complaint = trim(said.substr(said.rfind('\n') + 1));
  return transcript;
}

}  // namespace bench::process
