#include "files/path_list.hpp"

#include <algorithm>
#include <climits>
#include <filesystem>

#include "text/strings.hpp"

namespace bench {

std::string path_from(const std::string& folder, const std::string& path) {
  return folder.empty() ? path : (std::filesystem::path(folder) / path).lexically_normal().string();
}

std::vector<std::string> split_unless(const std::string& list,
                                      const std::function<bool(const std::string&)>& exists) {
  const auto comma_after = [&](std::size_t from) {
    return std::min(list.find(',', from), list.size());
  };
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= list.size();) {
    const auto item_until = [&](std::size_t end) { return trim(list.substr(start, end - start)); };
    std::size_t end = comma_after(start);
    for (std::size_t later = end; later < std::min<std::size_t>(list.size(), start + PATH_MAX);) {
      later = comma_after(later + 1);
      if (exists(item_until(later))) end = later;
    }
    items.push_back(item_until(end));
    start = end + 1;
  }
  return items;
}

std::vector<std::string> split_paths(const std::string& list, const std::string& folder) {
  const auto placed = std::bind_front(path_from, folder);
  std::vector<std::string> paths = split_unless(list, [&](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(placed(path), ignored);
  });
  std::ranges::transform(paths, paths.begin(), placed);
  return paths;
}

}  // namespace bench
