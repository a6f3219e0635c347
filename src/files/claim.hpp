#pragma once

#include <filesystem>

namespace bench {

/// Claims the right to write a file, until this process ends. Returns false if another process on
/// this machine holds that claim. `file` need not exist, but must be a canonical path. Where the
/// file system has no locks, every claim succeeds.
bool claim_file(const std::filesystem::path& file);

}  // namespace bench
