// Each case under the ceilings of its device.
#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analysis/report.hpp"
#include "render/chart/chart.hpp"

namespace bench::render {

inline constexpr std::array kRoofs{
    std::pair{Ceiling::fp64, "FP64"}, std::pair{Ceiling::fp32, "FP32"},
    std::pair{Ceiling::tf32, "TF32"}, std::pair{Ceiling::bf16, "BF16"}};

/// The cases that one measurement of one device applies to.
struct Roofline {
  const DeviceInfo* device;
  std::string name;

  /// By the subject of their chart, and then by their entry in the palette. A chart shows the
  /// workloads of one implementation or, if there is only one workload, its implementations.
  std::map<std::string, std::map<std::size_t, Series>> series{};
};

/// They point into `report`.
std::vector<Roofline> rooflines_of(const analysis::Report& report);

std::vector<Chart> roofline_charts(const std::vector<Roofline>& rooflines);

}  // namespace bench::render
