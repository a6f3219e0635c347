// The kernel's small text files. One that is missing or unreadable is simply empty.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench::platform {

std::vector<std::string> read_lines(const std::string& path);
std::string read_line(const std::string& path);

/// The paths in a folder whose names start with `prefix`, with 2 before 10. Links are not followed.
std::vector<std::string> list_folder(const std::string& folder, std::string_view prefix);

/// The integer at the start of `text`, after any spaces.
std::optional<std::int64_t> leading_integer(std::string_view text);
std::optional<std::int64_t> read_integer(const std::string& path);

/// The rest of the first line that starts with `key`, without the colon and spaces between.
std::string read_field(const std::string& path, std::string_view key);

/// The folders of this process's cgroup and its ancestors, under version 2 and under version 1's
/// `controller`. Not all of them exist.
std::vector<std::string> cgroup_folders(const std::string& sysfs_root, std::string_view controller,
                                        const std::string& membership = "/proc/self/cgroup");

}  // namespace bench::platform
