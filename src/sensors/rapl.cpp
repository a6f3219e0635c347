// Linux lists every RAPL zone in class/powercap, as "intel-rapl:P" or, within that,
// "intel-rapl:P:C", on AMD too. P is not the socket's number, and only a zone's name says what it
// is.
#include "sensors/rapl.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include "platform/cpu/sysfs.hpp"

namespace bench::sensors {
namespace {

constexpr double kRaplTickS = 1e-3;

// A fall is a wrap only if a package could have used that much energy since the last reading, with
// this long to spare for a counter that lags. Otherwise the counter was reset, as by a suspend.
constexpr double kMostPackagePowerW = 1000;
constexpr double kSpareS = 1;

class WrappingCounter {
 public:
  explicit WrappingCounter(std::string zone) : zone_(std::move(zone)) {}

  std::optional<double> operator()(double now_s) {
    const std::optional<std::int64_t> count_uj = platform::read_integer(zone_ + "/energy_uj");
    if (!count_uj || *count_uj < 0) return std::nullopt;
    std::int64_t step_uj = *count_uj - last_uj_.value_or(*count_uj);
    if (step_uj < 0) {
      const auto range_uj = platform::read_integer(zone_ + "/max_energy_range_uj");
      if (range_uj.value_or(0) < *last_uj_) {
        throw CountLost(fmt::format(
            "the counter of {} fell, and max_energy_range_uj does not say where it wraps; measure "
            "again",
            zone_));
      }
      step_uj += *range_uj;
      if (static_cast<double>(step_uj) / 1e6 > kMostPackagePowerW * (now_s - last_s_ + kSpareS))
        throw CountLost(fmt::format("the counter of {} was reset; measure again", zone_));
    }
    last_s_ = now_s;
    last_uj_ = count_uj;
    total_uj_ += static_cast<double>(step_uj);
    return total_uj_ / 1e6;
  }

 private:
  std::string zone_;
  std::optional<std::int64_t> last_uj_;
  double last_s_ = 0;
  double total_uj_ = 0;
};

// Empty if it can be read.
std::string why_unreadable(const std::string& zone) {
  const std::string path = zone + "/energy_uj";
  if (platform::read_integer(path)) return "";
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = errno;
  if (file >= 0) close(file);
  if (file < 0 && (cause == EACCES || cause == EPERM)) {
    return fmt::format(
        "no permission to read {}, which Linux 5.10 and later keep for root; run as "
        "root, or have it made readable with chmod a+r",
        path);
  }
  return fmt::format(
      "cannot read {}: {}; run as root, on the host itself, or with its sysfs as --sysfs-root",
      path, file < 0 ? std::strerror(cause) : "it holds no number");
}

// Their dies share one counter, where Intel's have one each.
bool is_amd(const std::string& sysfs_root) {
  const std::string alias = platform::read_line(sysfs_root + "/devices/system/cpu/modalias");
  if (alias.starts_with("cpu:type:x86,ven"))
    return alias.find(",ven0002") != std::string::npos ||
           alias.find(",ven0009") != std::string::npos;
  const std::string vendor = platform::read_field("/proc/cpuinfo", "vendor_id");
  return vendor == "AuthenticAMD" || vendor == "HygonGenuine";
}

std::string why_no_packages(const std::string& folder, const std::vector<std::string>& zones) {
  for (const std::string& zone : zones) {
    std::error_code ignored;
    if (std::filesystem::exists(zone, ignored)) continue;
    return fmt::format(
        "{} is a dangling link, as in a container; mount the host's /sys and give it "
        "as --sysfs-root",
        zone);
  }
  return fmt::format(
      "{} has no RAPL package, as in most virtual machines; on a real Intel or AMD "
      "CPU, run modprobe intel_rapl_msr",
      folder);
}

}  // namespace

std::vector<EnergySensor> rapl_sensors(const std::string& sysfs_root) {
  const std::string folder = sysfs_root + "/class/powercap";
  std::vector<std::string> zones = platform::list_folder(folder, "intel-rapl:");
  // A twin by another route, which serves only where it is alone.
  for (std::string& twin : platform::list_folder(folder, "intel-rapl-mmio:"))
    zones.push_back(std::move(twin));

  const bool amd = is_amd(sysfs_root);
  std::map<std::pair<DomainKind, std::string>, std::string> found;
  for (const std::string& zone : zones) {
    const std::string name = platform::read_line(zone + "/name");
    const bool dram = name == "dram";
    std::string package =
        dram ? platform::read_line(zone.substr(0, zone.rfind(':')) + "/name") : name;
    if (!package.starts_with("package-")) continue;
    if (amd) package = package.substr(0, package.find("-die-"));
    const std::string socket = package.substr(package.find('-'));
    found.try_emplace({dram ? DomainKind::dram : DomainKind::package, socket}, zone);
  }

  std::vector<EnergySensor> sensors;
  for (const auto& [key, zone] : found) {
    EnergySensor& sensor = sensors.emplace_back();
    sensor.domain = {name_of(key.first) + key.second,
                     key.first,
                     EnergyMethod::counter,
                     {},
                     why_unreadable(zone)};
    if (sensor.domain.reason.empty()) sensor.read_j = WrappingCounter(zone);
    sensor.lag_s = kRaplTickS;
  }
  if (sensors.empty()) {
    const std::string reason = why_no_packages(folder, zones);
    return {{{"package", DomainKind::package, {}, {}, reason}},
            {{"dram", DomainKind::dram, {}, {}, reason}}};
  }
  if (sensors.back().domain.kind != DomainKind::dram) {
    sensors.push_back(
        {{"dram",
          DomainKind::dram,
          {},
          {},
          "this CPU has no counter for its memory; mostly Intel's servers have one"}});
  }
  return sensors;
}

}  // namespace bench::sensors
