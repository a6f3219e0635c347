#include "store/result_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <filesystem>
#include <future>
#include <string_view>

#include "files/text_file.hpp"
#include "model/append.hpp"
#include "model/hosts.hpp"
#include "store/result_reader.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench::store {
namespace {

// Samples are most of a file, and converting them takes most of the time of reading it. So those
// lists are emptied first, where they stand as our writer puts them. A string cannot hold this
// text, since its quotes would be escaped there.
std::string without_samples(std::string_view text) {
  constexpr std::string_view kOpening = "\"samples\": [";
  std::string rest;
  for (auto at = text.find(kOpening); at != text.npos; at = text.find(kOpening)) {
    rest += text.substr(0, at + kOpening.size());
    text.remove_prefix(at + kOpening.size());
    const std::size_t length = std::strspn(text.data(), "0123456789.e+-,");
    if (text.substr(length).starts_with(']')) text.remove_prefix(length);
  }
  return rest += text;
}

ResultFile read_summaries(const std::string& path) {
  return parse_result_file(without_samples(read_text_file(path)), path);
}

// Calls `use` with each file's future, in order. A few files are read at once.
void read_each(const std::vector<std::string>& paths, const auto& use) {
  constexpr std::size_t kMostAtOnce = 8;
  std::deque<std::future<ResultFile>> reading;
  for (auto next = paths.begin(); next != paths.end() || !reading.empty(); reading.pop_front()) {
    for (; next != paths.end() && reading.size() < kMostAtOnce; ++next)
      reading.push_back(std::async(read_summaries, *next));
    use(reading.front());
  }
}

// By name, with numbers in their order: "run9" comes before "run10".
std::vector<std::string> json_files_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (is_json_name(name) && !name.starts_with('.') && !is_folder(entry.path()))
      paths.push_back(entry.path());
  }
  if (error) throw InputError("cannot read " + folder + ": " + error.message());
  if (paths.empty()) throw InputError(folder + " has no .json files; subfolders are not searched");
  std::ranges::sort(paths, NaturalOrder());
  return paths;
}

void add_folder(const std::string& folder, ResultSeries& series) {
  constexpr std::size_t kMostFaultsShown = 5;
  auto [files, faults] = read_result_set(json_files_in(folder));
  if (files.empty()) throw InputError(folder + " has no result files; " + faults.front());
  for (std::size_t i = 0; i < std::min(faults.size(), kMostFaultsShown); ++i)
    series.warnings.push_back("a file is left out: " + faults[i]);
  if (faults.size() > kMostFaultsShown) {
    series.warnings.push_back(
        fmt::format("in all, {} of the files in {} are left out", faults.size(), folder));
  }

  // Dates are all in UTC and of one form, so their text has their order.
  const auto is_undated = [](const ResultFile& file) { return file.context.date.empty(); };
  std::ranges::stable_sort(files, {}, [&](const ResultFile& file) {
    return std::pair(is_undated(file), std::string_view(file.context.date));
  });
  if (const auto undated = std::ranges::find_if(files, is_undated); undated != files.end()) {
    series.warnings.push_back(fmt::format(
        "{} has {} without a date, such as {}; those are taken in the order of their names{}",
        folder, format_count(files.end() - undated, "file"), undated->path,
        undated == files.begin() ? "" : ", after the others"));
  }
  append(std::move(files), series.files);
  append(std::move(faults), series.faults);
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code reported_on_reading;
  return std::filesystem::is_directory(path, reported_on_reading);
}

std::vector<std::string> with_folders_opened(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths)
    append(is_folder(path) ? json_files_in(path) : std::vector{path}, files);
  return files;
}

ResultSet read_result_set(const std::vector<std::string>& paths) {
  ResultSet set;
  read_each(paths, [&](std::future<ResultFile>& file) {
    try {
      set.files.push_back(file.get());
    } catch (const InputError& error) {
      set.faults.emplace_back(error.what());
    }
  });
  return set;
}

ResultSeries read_result_series(const std::vector<std::string>& paths) {
  ResultSeries series;
  for (auto first = paths.begin(); first != paths.end();) {
    const auto folder = std::find_if(first, paths.end(), is_folder);
    read_each({first, folder},
              [&](std::future<ResultFile>& file) { series.files.push_back(file.get()); });
    if (folder == paths.end()) break;
    add_folder(*folder, series);
    first = std::next(folder);
  }
  return series;
}

}  // namespace bench::store
