// Reads the kernel's small text files in /sys and /proc. A file that is missing or unreadable is
// treated as empty.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench::platform {

std::vector<std::string> read_lines(const std::string& path);
std::string read_line(const std::string& path);

/// Returns the paths in a folder whose names start with `prefix`, in natural order (2 before 10).
/// Links are not followed.
std::vector<std::string> list_folder(const std::string& folder, std::string_view prefix);

/// The integer at the start of `text`, after any spaces.
std::optional<std::int64_t> leading_integer(std::string_view text);
std::optional<std::int64_t> read_integer(const std::string& path);

/// Finds the first line that starts with `key`, and returns what follows the key and any colon or
/// spaces.
std::string read_field(const std::string& path, std::string_view key);

}  // namespace bench::platform
