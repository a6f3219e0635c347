// Times along sweeps, within runs, and from sample to sample.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "render/chart/costs.hpp"
#include "render/chart/marks.hpp"
#include "render/html/parts.hpp"
#include "render/html/sections.hpp"
#include "render/table/profile.hpp"
#include "text/units.hpp"

namespace bench::render::html {
namespace {

// With fewer, a histogram has no shape.
constexpr std::size_t kFewestSamples = 5;

std::vector<const Result*> timed_with(const analysis::ReportGroup& group,
                                      bool (*has)(const Timings&)) {
  std::vector<const Result*> chosen;
  for (const Result& result : group.results) {
    if (result.timings && has(*result.timings)) chosen.push_back(&result);
  }
  return chosen;
}

// There is one more hatching than there are colours, so that their combinations seldom repeat.
constexpr std::array<const char*, kPaletteSize + 1> kHatches{"",
                                                             "M-1 7l8-8M-1 1l2-2M5 7l2-2",
                                                             "M0 3h6",
                                                             "M-1-1l8 8M5-1l2 2M-1 5l2 2",
                                                             "M2 3h2",
                                                             "M0 3h6M3 0v6",
                                                             "M0 0l6 6M0 6l6-6"};

Markup hatched(std::size_t place, Interval across, int height) {
  const std::string box = fmt::format("rect x='{:.2f}%' width='{:.2f}%' height='{}'", across.low,
                                      across.high - across.low, height);
  return svg_in_colour(place, tag(box)) +
         tag(fmt::format("{} fill='url(#hatch{})'", box, place % kHatches.size()));
}

Markup stage_row(const Result& result, const analysis::CaseLabels& labels) {
  constexpr int kHeight = 18;
  const Stages& stages = result.timings->stages;
  double sum_s = 0;
  for (const auto& stage : stages) sum_s += stage.second.median;
  Markup bar;
  Markup legend;
  double left = 0;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const double median_s = stages[i].second.median;
    const double share = sum_s > 0 ? median_s / sum_s : 0;
    const double gap = std::min(0.3, 50 * share);
    bar += hatched(i, {left, left + 100 * share - gap}, kHeight);
    left += 100 * share;
    legend +=
        tag("span", tag("svg width='12' height='12' aria-hidden='true'", hatched(i, {0, 100}, 12)) +
                        fmt::format("{} {} ({})", stages[i].first, format_duration(median_s),
                                    format_percent(share)));
  }
  return row(labels.differences(result.spec),
             strip(kHeight, bar) + tag("div class='legend'", legend),
             format_duration(result.timings->time_s.median) + " in all");
}

// The range of the histogram. It leaves out outliers that would squeeze the rest into one bar.
Interval histogram_range(const Statistics& time) {
  std::vector<double> sorted = time.samples;
  std::ranges::sort(sorted);
  const double fence = std::max({time.p75 + 3 * (time.p75 - time.p25), time.median, sorted.front(),
                                 sorted[(sorted.size() - 1) * 95 / 100]});
  return {std::min(sorted.front(), time.median),
          std::max(*std::prev(std::ranges::upper_bound(sorted, fence)), time.median)};
}

Markup histogram(const Statistics& time, Interval range) {
  constexpr int kHeight = 28;
  constexpr std::size_t kBins = 48;
  const auto place = [&](double time_s) {
    return range.high > range.low ? (time_s - range.low) / (range.high - range.low) : 0.5;
  };
  std::array<int, kBins> counts{};
  for (const double sample : time.samples) {
    if (sample <= range.high)
      ++counts.at(std::min(static_cast<std::size_t>(place(sample) * kBins), kBins - 1));
  }
  const double tallest = std::ranges::max(counts);
  std::string steps;
  for (std::size_t i = 0; i < kBins; ++i) {
    if (counts[i] == 0) continue;
    const double height = std::ceil((kHeight - 3) * counts[i] / tallest);
    steps += fmt::format("M{} {}h.9v-{:g}h-.9z", i, kHeight, height);
  }
  const Markup bars =
      tag(fmt::format("svg viewBox='0 0 {} {}' preserveAspectRatio='none'", kBins, kHeight),
          svg_in_colour(0, tag("path d='" + steps + "'")));
  return strip(kHeight, bars + tag(fmt::format("rect x='{:.1f}%' width='1.5' height='{}'",
                                               100 * place(time.median), kHeight + 3)));
}

Markup distribution_row(const Result& result, const analysis::CaseLabels& labels) {
  const Statistics& time = result.timings->time_s;
  const Interval range = histogram_range(time);
  std::string detail = format_count(time.count, "sample");
  if (time.runs_per_sample > 1) detail += " of " + format_count(time.runs_per_sample, "run");
  if (time.count > std::ssize(time.samples))
    detail += fmt::format(", {} kept", time.samples.size());
  if (const auto beyond =
          std::ranges::count_if(time.samples, [&](double sample) { return sample > range.high; }))
    detail += fmt::format("; {} beyond, up to {}", beyond, format_duration(time.max));
  const Markup ends = tag("span", format_change(range.low / time.median)) +
                      tag("span", format_change(range.high / time.median));
  return row(
      labels.differences(result.spec), histogram(time, range) + tag("div class='ends'", ends),
      format_duration(time.median) + (time.p99 ? ", p99 " + format_duration(*time.p99) : "") +
          tag("div class='soft'", detail));
}

}  // namespace

Markup hatch_patterns() {
  Markup patterns;
  for (std::size_t i = 0; i < kHatches.size(); ++i) {
    patterns += tag(
        fmt::format("pattern id='hatch{}' width='6' height='6' patternUnits='userSpaceOnUse'", i),
        tag(fmt::format("path class='hatch' d='{}'", kHatches.at(i))));
  }
  return tag("svg class='hidden' aria-hidden='true'", patterns);
}

Markup sweep_part(const analysis::ReportGroup& group) {
  return figures_by_axis(sweep_charts(group, time_measure(group)));
}

Markup stage_part(const analysis::ReportGroup& group) {
  const std::vector<const Result*> staged =
      timed_with(group, [](const Timings& timings) { return !timings.stages.empty(); });
  return rows(staged.size(), [&](std::size_t i) { return stage_row(*staged[i], group.labels); });
}

Markup profile_part(const analysis::ReportGroup& group) {
  constexpr std::size_t kLongestName = 160;
  std::vector<Grid> grids;
  for (const Result& result : group.results) {
    if (result.profile && result.timings)
      grids.push_back(profile_table(result, group.labels.differences(result.spec), kLongestName));
  }
  return rows(grids.size(),
              [&](std::size_t i) { return note(grids[i].caption) + table(grids[i]); });
}

Markup distribution_part(const analysis::ReportGroup& group) {
  const std::vector<const Result*> sampled = timed_with(group, [](const Timings& timings) {
    return timings.time_s.samples.size() >= kFewestSamples && timings.time_s.median > 1e-100;
  });
  return rows(sampled.size(),
              [&](std::size_t i) { return distribution_row(*sampled[i], group.labels); });
}

}  // namespace bench::render::html
