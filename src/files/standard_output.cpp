#include "files/standard_output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "bench/errors.hpp"

namespace bench {
namespace {

bool reader_has_gone = false;

}  // namespace

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno == EPIPE && descriptor == STDOUT_FILENO) {
      reader_has_gone = true;
      break;
    }
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text))
    throw InputError(std::string("cannot write to standard output: ") + std::strerror(errno));
}

bool standard_output_is_closed() { return reader_has_gone; }

}  // namespace bench
