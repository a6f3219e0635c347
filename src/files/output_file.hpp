#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "text/strings.hpp"

namespace bench {

/// A file that is replaced whole or not at all. Every failure is an `InputError` that names the
/// path and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::string path);

  /// Proves that the file can be written, without touching it.
  void check() const;

  /// Refuses the file if another run is writing it, and otherwise keeps later runs off it until
  /// this process ends. Without that, the run that saved last would replace the other's results.
  void claim() const;

  void write(std::string_view text) const;

  /// Writes all that `produce` gives to its sink.
  using Producer = std::function<void(const TextSink&)>;
  void write_in_pieces(const Producer& produce) const;

  /// Has `write_to` make a file at the path that it is given, and then puts that in place.
  void replace_with(const std::function<void(const std::string&)>& write_to) const;

  /// A pipe, a device or an open descriptor such as /dev/stdout, which can only be written straight
  /// to, and once.
  [[nodiscard]] bool is_stream() const;
  [[nodiscard]] bool exists() const;
  [[nodiscard]] bool is_same_as(const std::string& other) const;
  [[nodiscard]] const std::string& path() const { return path_; }

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void write_to_path(const std::string& path, const Producer& produce) const;
  void write_to_descriptor(int descriptor, const Producer& produce) const;
  [[nodiscard]] std::string temporary_path() const;

  std::string path_;
  std::filesystem::path target_;  // With links followed, so that a link is kept.
};

}  // namespace bench
