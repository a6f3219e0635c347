#include "files/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>

#include "bench/errors.hpp"
#include "files/claim.hpp"
#include "files/standard_output.hpp"
#include "text/strings.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

// Which of this process's open files `path` is a name for, as /dev/stdout comes to be.
std::optional<int> own_descriptor(const fs::path& path) {
  std::error_code error;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", error) || !fs::is_symlink(path, error))
    return std::nullopt;
  return std::stoi(path.filename());
}

// Follows links even to a file that does not exist yet.
fs::path resolve(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error) && !own_descriptor(path); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  if (own_descriptor(path)) return path;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

class RemoveOnExit {
 public:
  explicit RemoveOnExit(std::string path) : path_(std::move(path)) {}
  ~RemoveOnExit() { unlink(path_.c_str()); }
  RemoveOnExit(const RemoveOnExit&) = delete;
  RemoveOnExit& operator=(const RemoveOnExit&) = delete;

 private:
  std::string path_;
};

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(resolve(path_)) {}

void OutputFile::check() const {
  std::error_code error;
  if (fs::is_directory(target_, error)) fail("it is a folder");
  if (own_descriptor(target_)) return;
  if (exists() && access(path_.c_str(), W_OK) != 0) fail(std::strerror(errno));
  if (is_stream()) return;
  if (!fs::is_directory(target_.parent_path(), error)) {
    fail(fmt::format("the folder {} does not exist", target_.parent_path().string()));
  }
  const RemoveOnExit remove(temporary_path());
  // This much needs disk blocks of its own, and so fails on a full disk.
  write_to_path(temporary_path(), [](const TextSink& sink) { sink(std::string(8192, ' ')); });
}

void OutputFile::claim() const {
  if (!is_stream() && !claim_file(target_))
    fail("another run of bench is writing it; wait for that to end, or choose another name");
}

void OutputFile::write(std::string_view text) const {
  write_in_pieces([&](const TextSink& sink) { sink(text); });
}

void OutputFile::write_in_pieces(const Producer& produce) const {
  if (const auto descriptor = own_descriptor(target_))
    return write_to_descriptor(*descriptor, produce);
  if (is_stream()) return write_to_path(path_, produce);
  replace_with([&](const std::string& path) { write_to_path(path, produce); });
}

void OutputFile::replace_with(const std::function<void(const std::string&)>& write_to) const {
  if (is_stream()) fail("it is not a regular file");
  const std::string temporary = temporary_path();
  const RemoveOnExit remove(temporary);
  write_to(temporary);
  std::error_code error;
  if (exists()) fs::permissions(temporary, fs::status(target_, error).permissions(), error);
  fs::rename(temporary, target_, error);
  if (error) fail(error.message());
}

bool OutputFile::is_stream() const {
  std::error_code error;
  return own_descriptor(target_) || fs::is_other(path_, error);
}

bool OutputFile::exists() const {
  std::error_code error;
  return fs::exists(path_, error);
}

bool OutputFile::is_same_as(const std::string& other) const { return target_ == resolve(other); }

void OutputFile::fail(const std::string& cause) const {
  throw InputError(fmt::format("cannot write {}: {}", path_, cause));
}

void OutputFile::write_to_path(const std::string& path, const Producer& produce) const {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) fail(std::strerror(errno));
  try {
    write_to_descriptor(file, produce);
    // Some file systems report a full disk only when the data is flushed.
    if (!is_stream() && fdatasync(file) != 0 && errno != EINVAL) fail(std::strerror(errno));
  } catch (...) {
    close(file);
    throw;
  }
  if (close(file) != 0) fail(std::strerror(errno));
}

void OutputFile::write_to_descriptor(int descriptor, const Producer& produce) const {
  produce([&](std::string_view text) {
    if (!write_all(descriptor, text)) fail(std::strerror(errno));
  });
}

std::string OutputFile::temporary_path() const {
  constexpr std::size_t kLongestStem = 200;
  const std::string stem = target_.filename().string().substr(0, kLongestStem);
  return target_.parent_path() / fmt::format(".{}.{}.tmp", stem, getpid());
}

}  // namespace bench
