#include "runner/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/memory.hpp"
#include "platform/inventory.hpp"
#include "runner/data_digests.hpp"
#include "runner/sweep.hpp"
#include "sensors/energy_meter.hpp"

namespace bench::runner {
namespace {

template <class T>
bool has(const std::vector<T>& values, T value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

// A setting that does not apply to the device is left empty, once.
std::vector<Settings> settings_for(const DeviceInfo& device, const Request& request) {
  const bool cpu = device.kind == DeviceKind::cpu;
  std::vector<std::optional<int>> thread_counts{std::nullopt};
  std::vector<std::optional<Transfer>> transfers{std::nullopt};
  if (!cpu) {
    transfers.assign(request.transfers.begin(), request.transfers.end());
  } else if (request.threads.empty()) {
    thread_counts = {device.usable_threads};
  } else {
    thread_counts.assign(request.threads.begin(), request.threads.end());
  }
  std::vector<Settings> all;
  for (const auto& threads : thread_counts) {
    for (const Cache cache : request.caches) {
      for (const auto& transfer : transfers) {
        all.push_back(
            {threads, cache, cpu ? Clock::host : request.clock, transfer, request.seed, {}});
      }
    }
  }
  return all;
}

void require_form(const Description& description, const CaseSpec& spec) {
  if (!spec.impl.suits(spec.device.kind)) {
    const bool on_cpu = spec.device.kind == DeviceKind::cpu;
    const bool is_python = !spec.impl.source.value().function.empty();
    throw ImpossibleCase(
        fmt::format("{} is {} code, which runs only on {}", spec.impl.name,
                    on_cpu ? (is_python ? "CuPy" : "CUDA") : (is_python ? "NumPy" : "C++"),
                    on_cpu ? "a GPU" : "the CPU"));
  }
  if (spec.impl.source) return;
  if (!has(description.impls, spec.impl.form())) {
    throw ImpossibleCase(fmt::format("{} has no {} form", spec.workload, spec.impl.name));
  }
  if (!has(description.devices, spec.device.kind)) {
    throw ImpossibleCase(
        fmt::format("{} does not run on {}", spec.workload, name_of(spec.device.kind)));
  }
  if (spec.impl.form() == Impl::reference && spec.device.kind != DeviceKind::cpu) {
    throw ImpossibleCase("the reference runs only on the CPU");
  }
}

// Of two that share a name, such as mine.cpp and mine.cu, a device gets the one that suits it.
std::vector<Implementation> impls_for(const DeviceInfo& device, std::vector<Implementation> impls) {
  const std::vector<Implementation> all = impls;
  std::erase_if(impls, [&](const Implementation& impl) {
    return !impl.suits(device.kind) &&
           std::ranges::count(all, impl.name, &Implementation::name) > 1;
  });
  return impls;
}

Result plan_case(const Workload& workload, const Description& description, const Point& point,
                 CaseSpec spec, const Method& method) {
  Result planned;
  planned.spec = std::move(spec);
  planned.spec.settings.input = point.input;
  planned.input_arrays = point.input_arrays;
  planned.spec.data_digests = digests_of_data(description, planned.spec);
  try {
    if (!point.impossible.empty()) throw ImpossibleCase(point.impossible);
    require_form(description, planned.spec);
    const Problem problem = workload.problem(planned.spec.task());
    planned.work = problem.work;
    planned.memory = harness::memory_need(problem, planned.spec, method);
  } catch (const ImpossibleCase& error) {
    planned.skip(SkipCause::impossible, error.what());
  }
  return planned;
}

std::vector<DeviceInfo> select_devices(const Request& request) {
  const bool one = request.devices.empty() && (request.needs_one_case() || request.method.survey);
  const std::pair asked{request.method.sysfs_root,
                        one ? std::vector<std::string>{"cpu"} : request.devices};
  // A suite or a search asks for the same ones again and again.
  static std::map<std::remove_const_t<decltype(asked)>, std::vector<DeviceInfo>> found;
  if (!found.contains(asked))
    found.emplace(asked, platform::Inventory(asked.first).select(asked.second));
  return found.at(asked);
}

Plan plan_points(const Workload& workload, const Request& request,
                 const std::vector<Point>& points) {
  const Description description = workload.describe();
  Plan plan{{}, select_devices(request), request.method.sysfs_root};

  double count = 0;
  for (const DeviceInfo& device : plan.devices) {
    count += static_cast<double>(points.size() * impls_for(device, request.impls).size() *
                                 settings_for(device, request).size());
  }
  limit_cases(count);
  if (request.needs_one_case() && count > 1) {
    throw InputError(fmt::format(
        "--save-input and --save-output take one case, but this is a sweep of {:.0f}", count));
  }

  plan.jobs.reserve(static_cast<std::size_t>(count));
  for (const Point& point : points) {
    for (const DeviceInfo& device : plan.devices) {
      for (const Implementation& impl : impls_for(device, request.impls)) {
        for (const Settings& settings : settings_for(device, request)) {
          plan.jobs.push_back({plan_case(workload, description, point,
                                         {description.name, impl, point.params, device, settings,
                                          request.workload_source},
                                         request.method),
                               request.method});
        }
      }
    }
  }
  return plan;
}

}  // namespace

std::vector<const CaseSpec*> Plan::specs() const {
  std::vector<const CaseSpec*> all;
  all.reserve(jobs.size());
  for (const Job& job : jobs) all.push_back(&job.planned.spec);
  return all;
}

void Plan::require_a_possible_case() const {
  if (std::ranges::none_of(jobs, &Job::is_possible)) throw InputError(jobs.front().planned.reason);
}

void Plan::require_energy_sensor() const {
  std::vector<DeviceInfo> measured;
  for (const Job& job : jobs) {
    const DeviceInfo& device = job.planned.spec.device;
    if (job.method.energy_window_s && std::ranges::count(measured, device.id, &DeviceInfo::id) == 0)
      measured.push_back(device);
  }
  if (!measured.empty()) sensors::require_any(sensors::energy_sensors(measured, sysfs_root));
}

Plan make_plan(const Workload& workload, const Request& request) {
  const std::vector<Point> points = expand_sweep(workload, request);
  if (std::all_of(points.begin(), points.end(), [](auto& p) { return !p.impossible.empty(); })) {
    throw InputError(points.front().impossible);
  }
  Plan plan = plan_points(workload, request, points);
  plan.require_a_possible_case();
  return plan;
}

Plan make_partial_plan(const Workload& workload, const Request& request) {
  return plan_points(workload, request, expand_sweep(workload, request));
}

}  // namespace bench::runner
