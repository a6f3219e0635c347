#pragma once

#include <optional>
#include <string>

namespace bench::process {

/// Sends and receives length-prefixed messages over one end of a socket pair. It owns the socket.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Does nothing if the other end has closed. `receive` reports that case.
  void send(const std::string& message) const;

  /// Waits for the next message. Returns nothing if the other end has closed.
  [[nodiscard]] std::optional<std::string> receive() const;

  /// Waits up to `timeout_ms` for data to arrive or for the other end to close, and returns whether
  /// either happened. A signal ends the wait early.
  [[nodiscard]] bool wait(int timeout_ms) const;

  /// Tells the other end that no more messages will be sent.
  void finish() const;

 private:
  bool read(void* data, std::size_t bytes) const;

  int socket_;
};

}  // namespace bench::process
