#pragma once

#include <optional>
#include <string>

namespace bench::process {

/// Whole messages over one end of a socket pair, which it owns.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Does nothing if the other end is gone: `receive` tells that.
  void send(const std::string& message) const;

  /// Waits for the next message. Empty if the other end is gone.
  [[nodiscard]] std::optional<std::string> receive() const;

  /// Whether `receive` has something to report. A signal cuts the wait short.
  [[nodiscard]] bool wait(int timeout_ms) const;

  /// Tells the other end that no more will come.
  void finish() const;

 private:
  bool read(void* data, std::size_t bytes) const;

  int socket_;
};

}  // namespace bench::process
