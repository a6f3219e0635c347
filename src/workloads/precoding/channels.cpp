#include "workloads/precoding/channels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "bench/errors.hpp"
#include "workloads/precoding/algebra.hpp"

namespace bench::workloads {
namespace {

constexpr double kWorstCondition = 1e6;
constexpr double kUserHeightM = 1.5;
constexpr double kLightMPerS = 299'792'458;
constexpr double kTurn = 2 * std::numbers::pi;

struct Environment {
  const char* name;
  double radius_m;
  double frequency_ghz;
  double antenna_m;
  double buildings_m;  // 0 for a line of sight
  double shadow_db;
};

constexpr std::array kEnvironments{
    Environment{"urban", 500, 2, 20, 20, 6}, Environment{"suburban", 1000, 2, 20, 10, 8},
    Environment{"rural", 4000, 0.45, 40, 5, 8}, Environment{"los", 500, 60, 10, 0, 0}};

// ITU-R M.2135 without a line of sight, for streets 20 m wide.
double path_loss_db(const Environment& place, double distance_m) {
  using std::log10;
  const double h = place.buildings_m;
  const double a = place.antenna_m;
  const double at_user = 3.2 * std::pow(log10(11.75 * kUserHeightM), 2) - 4.97;
  return 161.04 - 7.1 * log10(20) + 7.5 * log10(h) - (24.37 - 3.7 * (h / a) * (h / a)) * log10(a) +
         (43.42 - 3.1 * log10(a)) * (log10(distance_m) - 3) + 20 * log10(place.frequency_ghz) -
         at_user;
}

// The draws of one attempt at one channel, in order.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : random_(seed, "channel") {}

  double uniform() { return random_.uniform(next_++); }

  std::complex<double> in_disc(double radius) {
    const double distance = radius * std::sqrt(uniform());
    return std::polar(distance, kTurn * uniform());
  }

  // Of unit power, so each part has variance 1/2.
  std::complex<double> gaussian() {
    const double size = std::sqrt(-std::log(uniform() + 0x1p-54));
    return std::polar(size, kTurn * uniform());
  }

 private:
  Random random_;
  std::int64_t next_ = 0;
};

std::complex<double> gain(const Environment& place, double distance_m, Draws& draws) {
  if (place.buildings_m == 0) {
    const double loss_db = 32.45 + 20 * std::log10(place.frequency_ghz);
    const double waves = distance_m * place.frequency_ghz * 1e9 / kLightMPerS;
    return std::polar(std::pow(10, -loss_db / 20) / distance_m, kTurn * std::fmod(waves, 1));
  }
  const double shadow_db = place.shadow_db * std::numbers::sqrt2 * draws.gaussian().real();
  return draws.gaussian() * std::pow(10, (shadow_db - path_loss_db(place, distance_m)) / 20);
}

void draw_channel(const Environment& place, Draws draws, std::int64_t aps, std::int64_t ues,
                  std::complex<float>* gains) {
  std::vector<std::complex<double>> users(ues);
  for (auto& user : users) user = draws.in_disc(place.radius_m);
  for (std::int64_t m = 0; m < aps; ++m) {
    const std::complex<double> mast = draws.in_disc(place.radius_m);
    for (const auto& user : users) {
      *gains++ =
          gain(place, std::hypot(std::abs(mast - user), place.antenna_m - kUserHeightM), draws);
    }
  }
}

}  // namespace

std::vector<std::string> environment_names() {
  std::vector<std::string> names;
  names.reserve(kEnvironments.size());
  for (const Environment& place : kEnvironments) names.emplace_back(place.name);
  return names;
}

void draw_channels(const std::string& environment, const Random& random, Array& channels) {
  constexpr int kAttempts = 8;
  const Environment& place =
      *std::find_if(kEnvironments.begin(), kEnvironments.end(),
                    [&](const auto& known) { return known.name == environment; });
  const Shape& shape = channels.shape();
  auto* gains = channels.data<std::complex<float>>();
#pragma omp parallel for if (shape[0] > 1)
  for (std::int64_t i = 0; i < shape[0]; ++i) {
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      draw_channel(place, Draws(random.bits(i * kAttempts + attempt)), shape[1], shape[2],
                   gains + i * shape[1] * shape[2]);
      if (condition_number(channel_at(channels, i)) <= kWorstCondition) break;
    }
  }
}

void draw_close_users(const Random& random, Array& channels) {
  constexpr double kUsualGain = 1e-6;
  constexpr float kDifference = 1e-3F;
  random.fill(channels, -kUsualGain, kUsualGain);
  const std::int64_t ues = channels.shape()[2];
  auto* gains = channels.data<std::complex<float>>();
  for (auto* row = gains; row != gains + channels.size(); row += ues)
    row[ues - 1] = row[0] + kDifference * row[ues - 1];
}

void require_usable(const Array& channels, std::int64_t count) {
  const auto* gains = channels.data<std::complex<float>>();
  const auto* end = gains + count * (channels.size() / channels.shape()[0]);
  if (const auto* zero = std::find(gains, end, 0.0F); zero != end) {
    throw InputError(fmt::format("G{} is zero, which has no logarithm or phase",
                                 to_string(coordinates(zero - gains, channels.shape()))));
  }
  std::vector<double> conditions(count);
#pragma omp parallel for if (count > 1)
  for (std::int64_t i = 0; i < count; ++i)
    conditions[i] = condition_number(channel_at(channels, i));
  for (std::int64_t i = 0; i < count; ++i) {
    if (conditions[i] <= kWorstCondition) continue;
    throw InputError(
        fmt::format("channel {} of G is singular: its condition number is above 1e6, so its users "
                    "cannot be told apart",
                    i));
  }
}

}  // namespace bench::workloads
