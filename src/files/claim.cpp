// The file itself cannot hold a lock, since each save replaces it, and a lock file would be left
// behind by SIGKILL. So the lock is on one byte of its folder, at an offset that comes from its
// name. A folder can only be locked for reading, which does not exclude others. Each process
// therefore takes its lock and then asks whether anyone else has one.
#include "files/claim.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <random>
#include <set>

#include "text/hash.hpp"

namespace bench {
namespace {

// These locks belong to the open folder, and so last until it is closed or the process ends. A
// lock of our own is never reported as a conflict.
int lock_byte(int folder, int command, short type, off_t offset) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = offset;
  lock.l_len = 1;
  return fcntl(folder, command, &lock) == 0 ? lock.l_type : F_UNLCK;
}

// A suite may write thousands of files, so those in a folder share one descriptor. Past a limit,
// folders go unlocked, so that the run is left with descriptors for its work.
int kept_open(const std::filesystem::path& folder) {
  static std::map<std::filesystem::path, int> descriptors;
  constexpr std::size_t kMostFolders = 100;
  if (descriptors.contains(folder)) return descriptors.at(folder);
  if (descriptors.size() == kMostFolders) return -1;
  return descriptors[folder] = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

}  // namespace

bool claim_file(const std::filesystem::path& file) {
  static std::set<std::filesystem::path> claimed;
  if (claimed.contains(file)) return true;
  const int folder = kept_open(file.parent_path());
  const auto offset = static_cast<off_t>(stable_hash(file.filename().string()) >> 2);
  // Two runs that start together may each see the other, and so both let go and try again.
  constexpr int kAttempts = 4;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (attempt > 0) usleep(std::random_device()() % 20'000);
    lock_byte(folder, F_OFD_SETLK, F_RDLCK, offset);
    if (lock_byte(folder, F_OFD_GETLK, F_WRLCK, offset) == F_UNLCK) {
      claimed.insert(file);
      return true;
    }
    lock_byte(folder, F_OFD_SETLK, F_UNLCK, offset);
  }
  return false;
}

}  // namespace bench
