// The output formats. To add one, write a file in export/ that returns a `Format`, and add its line
// to the table in format.cpp. Every command that prints something which the format has a printer
// for then offers it under --format, in its help and in completion.
#pragma once

#include <string>
#include <vector>

#include "render/output.hpp"
#include "render/subjects.hpp"

namespace bench::render {

template <class Subject>
using Printer = void (*)(const Subject&, const Output&);

struct Format {
  std::string name;

  /// It is read by people, and so has room for remarks. With other formats those go to standard
  /// error.
  bool for_people = false;

  /// A user's command that `bench` runs may write to the same stream without spoiling it.
  bool shares_stream = false;

  // Any of these may be null.
  Printer<ResultList> results = nullptr;
  Printer<Comparison> comparison = nullptr;
  Printer<Thresholds> thresholds = nullptr;
  Printer<Pick> pick = nullptr;
  Printer<CommandEnergy> energy = nullptr;
  Printer<HeatList> heat = nullptr;
  Printer<HealthRecord> health = nullptr;
  Printer<WorkloadList> workloads = nullptr;
  Printer<DeviceList> devices = nullptr;
  Printer<History> history = nullptr;
  Printer<Fleet> fleet = nullptr;

  /// If there is one, a run calls it as each case ends, and does not call `results`.
  Printer<Result> each_result = nullptr;
};

/// The first is the default.
const std::vector<Format>& all_formats();

}  // namespace bench::render
