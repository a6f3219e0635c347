#include "process/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace bench::process {

Channel::~Channel() { close(socket_); }

void Channel::send(const std::string& message) const {
  const std::uint64_t length = message.size();
  const std::string frame =
      std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + message;
  for (std::size_t done = 0; done < frame.size();) {
    const ssize_t sent = ::send(socket_, &frame[done], frame.size() - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) done += static_cast<std::size_t>(sent);
  }
}

std::optional<std::string> Channel::receive() const {
  std::uint64_t length = 0;
  if (!read(&length, sizeof(length))) return std::nullopt;
  std::string message(length, '\0');
  return read(message.data(), length) ? std::optional(std::move(message)) : std::nullopt;
}

bool Channel::wait(int timeout_ms) const {
  pollfd request{socket_, POLLIN, 0};
  return poll(&request, 1, timeout_ms) > 0;
}

void Channel::finish() const { shutdown(socket_, SHUT_WR); }

bool Channel::read(void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t got = recv(socket_, static_cast<char*>(data) + done, bytes - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return true;
}

}  // namespace bench::process
