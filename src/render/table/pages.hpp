// What each command shows to people. The table and Markdown formats both start from these.
#pragma once

#include "render/format.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

Page page_of(const ResultList& list);
Page page_of(const Comparison& comparison);
Page page_of(const Thresholds& thresholds);
Page page_of(const CommandEnergy& measured);
Page page_of(const HeatList& list);
Page page_of(const HealthRecord& record);
Page page_of(const WorkloadList& list);
Page page_of(const DeviceList& list);
Page page_of(const History& history);
Page page_of(const Fleet& fleet);

/// Only the profiles, and the tables with which workloads sum up their results.
Page summaries_of(const ResultList& list);

/// A format that prints every kind of page with `kWrite`.
template <void (*kWrite)(const Page&, const Output&)>
Format format_for_people(const std::string& name) {
  const auto print = [](const auto& subject, const Output& output) {
    kWrite(page_of(subject), output);
  };
  return {.name = name,
          .for_people = true,
          .results = print,
          .comparison = print,
          .thresholds = print,
          .energy = print,
          .heat = print,
          .health = print,
          .workloads = print,
          .devices = print,
          .history = print,
          .fleet = print};
}

}  // namespace bench::render
