#include "render/table/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "text/strings.hpp"
#include "text/unicode.hpp"
#include "text/units.hpp"

namespace bench::render {
namespace {

constexpr std::size_t kMostProfileRows = 20;

// "32x4" for {32, 4, 1}.
std::string extents_text(std::vector<std::int64_t> extents) {
  while (extents.size() > 1 && extents.back() == 1) extents.pop_back();
  std::string text;
  for (const std::int64_t extent : extents)
    text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text;
}

Row profile_row(const ProfileEntry& entry, std::size_t longest_name) {
  const std::optional<LaunchShape>& launch = entry.launch;
  return {
      launch ? shorten(short_kernel_name(entry.name), longest_name) : entry.name,
      entry.calls
          ? fmt::format("{:.{}f}", *entry.calls, *entry.calls == std::floor(*entry.calls) ? 0 : 2)
          : "",
      format_duration(entry.time_s),
      format_percent(entry.share),
      launch ? extents_text(launch->grid) : "",
      launch ? extents_text(launch->block) : "",
      launch ? std::to_string(launch->registers) : "",
      !launch                     ? ""
      : launch->shared_bytes == 0 ? "0"
                                  : format_scaled(static_cast<double>(launch->shared_bytes), "B")};
}

ProfileEntry sum_of_entries(std::span<const ProfileEntry> entries) {
  ProfileEntry sum{format_count(entries.size(), "other")};
  for (const ProfileEntry& entry : entries) {
    if (entry.calls) sum.calls = sum.calls.value_or(0) + *entry.calls;
    sum.time_s += entry.time_s;
    sum.share += entry.share;
  }
  return sum;
}

// Where the bracket opens that closes at the end of `text`.
std::size_t start_of_parameters(const std::string& text) {
  int depth = 0;
  for (std::size_t at = text.ends_with(')') ? text.size() : 0; at-- > 0;) {
    depth += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
    if (depth == 0) return at;
  }
  return text.size();
}

}  // namespace

std::string short_kernel_name(const std::string& name) {
  std::string text = replace_all(name, "(anonymous namespace)::", "");
  text.resize(start_of_parameters(text));
  if (text.starts_with("void ")) text.erase(0, text.find(' ') + 1);
  const auto is_in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  std::string kept;
  for (const char letter : text) {
    kept += letter;
    if (!kept.ends_with("::") || kept.size() < 3 || !is_in_name(kept[kept.size() - 3])) continue;
    kept.erase(std::find_if_not(kept.rbegin() + 2, kept.rend(), is_in_name).base(), kept.end());
  }
  return replace_all(kept, ", ", ",");
}

Grid profile_table(const Result& result, const std::string& name, std::size_t longest_kernel_name) {
  const Profile& profile = *result.profile;
  const bool on_cpu = result.spec.device.kind == DeviceKind::cpu;
  Grid grid{{{on_cpu ? "stage" : "kernel", false, Column::Role::name},
             {"calls", true},
             {"time", true},
             {"share", true},
             {"grid", true},
             {"block", true, Column::Role::optional},
             {"registers", true},
             {"shared", true}},
            {},
            "Profile of " + name + ": "};
  if (profile.entries.empty()) {
    grid.caption += on_cpu ? fmt::format(
                                 "the code marks no stages, so all {} of a run are in one "
                                 "piece. To see its functions, run it under perf.",
                                 format_duration(result.timings->time_s.median))
                           : "nothing ran on the GPU.";
    return grid;
  }
  grid.caption +=
      fmt::format("{} {} a run, over {}", on_cpu ? "the stages take" : "the GPU is busy for",
                  format_duration(profile.time_s), format_count(profile.runs, "run"));
  const std::span entries(profile.entries);
  const std::size_t shown = std::min(entries.size(), kMostProfileRows);
  for (const ProfileEntry& entry : entries.first(shown))
    grid.rows.push_back(profile_row(entry, longest_kernel_name));
  if (shown < entries.size())
    grid.rows.push_back(profile_row(sum_of_entries(entries.subspan(shown)), longest_kernel_name));
  grid.drop_empty_columns();
  return grid;
}

}  // namespace bench::render
