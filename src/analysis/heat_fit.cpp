// The model is linear in all but its time constants. So a grid over those, with the rest solved
// exactly, finds the right valley, and Levenberg-Marquardt steps find the bottom of it.
#include "analysis/heat_fit.hpp"

#include <fmt/core.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

#include "text/units.hpp"

namespace bench::analysis {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t kFewestToFit = 5;
constexpr std::size_t kFewestForTwo = 20;
constexpr double kLeastRSquared = 0.3;
constexpr double kMostWindows = 3;

// A second constant must cut the error to this share, and be this far from the first.
constexpr double kClearlyBetter = 0.8;
constexpr double kFarApart = 3;
constexpr double kFinestErrorC = 0.005;

constexpr int kGridSteps = 36;
constexpr Index kMostInGrid = 2000;

// A long trace is first fitted by a part of its samples, so that few steps need all of them.
constexpr Index kMostInRoughFit = 20'000;
constexpr int kMostSteps = 200;
constexpr int kMostStepsAfterRoughFit = 12;

constexpr int kMostUnknowns = 5;
using Slopes = Eigen::Matrix<double, kMostUnknowns, 1>;

// The unknowns are q0, each qi, and then the logarithm of each τ.
class LeastSquares {
 public:
  LeastSquares(VectorXd times_s, VectorXd degrees, Index terms, Interval taus_s)
      : times_s_(std::move(times_s)),
        degrees_(std::move(degrees)),
        terms_(terms),
        log_taus_{std::log(taus_s.low), std::log(taus_s.high)} {}

  [[nodiscard]] HeatCurve solve() const {
    const VectorXd start = thinned(kMostInGrid).best_of_grid();
    if (times_s_.size() <= kMostInRoughFit) return curve_of(descend(start, kMostSteps, 1e-12));
    // Once a step gains under a tenth of one sample's squared error, the rest are far within the
    // standard errors.
    const VectorXd rough =
        thinned(kMostInRoughFit).descend(start, kMostSteps, 0.01 / kMostInRoughFit);
    return curve_of(
        descend(rough, kMostStepsAfterRoughFit, 0.1 / static_cast<double>(times_s_.size())));
  }

 private:
  // Sums over the samples. A miss is a sample less the model, and a slope is that of the model by
  // one unknown. The first slopes are also the model's linear basis.
  struct Sums {
    MatrixXd slopes_by_slopes;
    VectorXd slopes_by_miss;
    double squared_misses = 0;
    double miss_by_last_miss = 0;
  };

  [[nodiscard]] Sums sums_at(const VectorXd& x) const {
    Eigen::Matrix<double, kMostUnknowns, kMostUnknowns> by_slopes;
    by_slopes.setZero();
    Slopes by_miss = Slopes::Zero();
    Slopes slopes = Slopes::Unit(0);
    const VectorXd rates = (-x.tail(terms_)).array().exp();
    Sums sums;
    double last_miss = 0;
    for (Index i = 0; i < times_s_.size(); ++i) {
      double miss = degrees_[i] - x[0];
      for (Index term = 1; term <= terms_; ++term) {
        const double decays = rates[term - 1] * times_s_[i];
        const double left = decays < 100 ? std::exp(-decays) : 0;  // Denormal numbers are slow.
        slopes[term] = 1 - left;
        slopes[terms_ + term] = -x[term] * decays * left;
        miss -= x[term] * slopes[term];
      }
      by_slopes.noalias() += slopes * slopes.transpose();
      by_miss += miss * slopes;
      sums.squared_misses += miss * miss;
      sums.miss_by_last_miss += miss * std::exchange(last_miss, miss);
    }
    sums.slopes_by_slopes = by_slopes.topLeftCorner(x.size(), x.size());
    sums.slopes_by_miss = by_miss.head(x.size());
    return sums;
  }

  // Sets the linear unknowns to the best for these time constants.
  Sums project(VectorXd& x) const {
    const Index linear = terms_ + 1;
    x.head(linear).setZero();
    const Sums basis = sums_at(x);
    x.head(linear) = solved(basis.slopes_by_slopes.topLeftCorner(linear, linear),
                            basis.slopes_by_miss.head(linear));
    return sums_at(x);
  }

  static MatrixXd solved(const MatrixXd& matrix, const MatrixXd& right) {
    return matrix.ldlt().solve(right);
  }

  [[nodiscard]] LeastSquares thinned(Index most) const {
    LeastSquares fewer = *this;
    const Index count = std::min(times_s_.size(), most);
    fewer.times_s_.resize(count);
    fewer.degrees_.resize(count);
    for (Index i = 0; i < count; ++i) {
      fewer.times_s_[i] = times_s_[i * times_s_.size() / count];
      fewer.degrees_[i] = degrees_[i * times_s_.size() / count];
    }
    return fewer;
  }

  [[nodiscard]] VectorXd best_of_grid() const {
    const auto log_tau = [&](int step) {
      return std::lerp(log_taus_.low, log_taus_.high, static_cast<double>(step) / kGridSteps);
    };
    VectorXd best = VectorXd::Zero(2 * terms_ + 1);
    double least = INFINITY;
    for (int slow = 1; slow <= kGridSteps; ++slow) {
      for (int fast = 0; fast < (terms_ == 1 ? 1 : slow); ++fast) {
        VectorXd x = VectorXd::Zero(2 * terms_ + 1);
        x[terms_ + 1] = log_tau(fast);
        x[2 * terms_] = log_tau(slow);
        if (const double error = project(x).squared_misses; error < least) {
          least = error;
          best = x;
        }
      }
    }
    return best;
  }

  // It stops at a step that changes the squared error by less than the share `least_gain`.
  [[nodiscard]] VectorXd descend(VectorXd x, int most_steps, double least_gain) const {
    Sums sums = project(x);
    double damping = 1e-6;
    for (int step = 0; step < most_steps && damping < 1e6; ++step) {
      MatrixXd normal = sums.slopes_by_slopes;
      normal.diagonal() *= 1 + damping;
      VectorXd next = x + solved(normal, sums.slopes_by_miss);
      for (Index i = terms_ + 1; i < x.size(); ++i)
        next[i] = std::clamp(next[i], log_taus_.low, log_taus_.high);
      const Sums next_sums = project(next);
      const double gain = sums.squared_misses - next_sums.squared_misses;
      damping *= gain > 0 ? 0.1 : 10;
      if (gain > 0) {
        x = next;
        sums = next_sums;
      }
      if (std::abs(gain) < least_gain * sums.squared_misses) break;
    }
    return x;
  }

  [[nodiscard]] HeatCurve curve_of(const VectorXd& x) const {
    const Sums sums = sums_at(x);
    const Index count = times_s_.size();
    const auto n = static_cast<double>(count);
    const double squares = sums.squared_misses;
    // Neighbouring samples err together, so they are worth fewer independent ones.
    const double alike = squares > 0 ? sums.miss_by_last_miss / squares : 0;
    const double inflation = std::clamp((1 + alike) / (1 - alike), 1.0, n);
    const MatrixXd covariance =
        solved(sums.slopes_by_slopes, MatrixXd::Identity(x.size(), x.size())) *
        (inflation * squares / static_cast<double>(count - x.size()));
    const auto error = [&](Index i) { return std::sqrt(std::abs(covariance(i, i))); };

    HeatCurve curve;
    curve.q0_c = {x[0], error(0)};
    for (Index term = 1; term <= terms_; ++term) {
      const double tau_s = std::exp(x[terms_ + term]);
      curve.terms.push_back({{x[term], error(term)}, {tau_s, tau_s * error(terms_ + term)}});
    }
    if (curve.terms.front().tau_s.value > curve.terms.back().tau_s.value)
      std::swap(curve.terms.front(), curve.terms.back());
    curve.plateau_c = {x.head(terms_ + 1).sum(),
                       std::sqrt(std::abs(covariance.topLeftCorner(terms_ + 1, terms_ + 1).sum()))};
    curve.rmse_c = std::sqrt(squares / n);
    curve.r_squared = 1 - squares / (degrees_.array() - degrees_.mean()).square().sum();
    return curve;
  }

  VectorXd times_s_;
  VectorXd degrees_;
  Index terms_;
  Interval log_taus_;
};

double usual_interval_s(std::span<const HeatSample> samples) {
  std::vector<double> steps_s;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const double step_s = samples[i].time_s - samples[i - 1].time_s;
    if (step_s > 0) steps_s.push_back(step_s);
  }
  return steps_s.size() + 1 < kFewestToFit ? 0 : summarise(steps_s).median;
}

// Empty if there is nothing wrong with it.
std::string fault_of(const HeatCurve& curve, double interval_s, double window_s) {
  if (!(curve.r_squared >= kLeastRSquared)) {
    return fmt::format("the curve explains little of the trace (R² is {:.2f}, under {})",
                       curve.r_squared, kLeastRSquared);
  }
  if (curve.terms.front().tau_s.value < interval_s) {
    return fmt::format(
        "the time constant is shorter than the sampling interval of {}; sample faster",
        format_duration(interval_s));
  }
  if (curve.terms.back().tau_s.value > kMostWindows * window_s) {
    return fmt::format(
        "the trace does not level off: the time constant is over three times its {}; "
        "record for longer",
        format_duration(window_s));
  }
  return "";
}

HeatFit fit_where(const HeatRun& run, const std::function<bool(const HeatSample&)>& wanted) {
  const auto first = std::find_if(run.samples.begin(), run.samples.end(), wanted);
  return fit_heat({first, std::find_if_not(first, run.samples.end(), wanted)});
}

}  // namespace

HeatFit fit_heat(std::span<const HeatSample> samples) {
  HeatFit fit{{}, samples.size()};
  if (!samples.empty()) fit.window_s = {samples.front().time_s, samples.back().time_s};
  const double interval_s = usual_interval_s(samples);
  if (interval_s == 0) {
    fit.reason =
        fmt::format("it takes samples at {} different times to fit a curve, and the window has {}",
                    kFewestToFit, format_count(samples.size(), "sample"));
    return fit;
  }
  VectorXd times_s(samples.size());
  VectorXd degrees(samples.size());
  for (Index i = 0; i < times_s.size(); ++i) {
    times_s[i] = samples[i].time_s - fit.window_s.low;
    degrees[i] = samples[i].temperature_c;
  }
  if (degrees.minCoeff() == degrees.maxCoeff()) {
    fit.reason = "the temperature does not change";
    return fit;
  }
  const double window_s = fit.window_s.high - fit.window_s.low;
  const Interval taus_s{interval_s / 10, 10 * kMostWindows * window_s};
  const HeatCurve one = LeastSquares(times_s, degrees, 1, taus_s).solve();
  fit.reason = fault_of(one, interval_s, window_s);
  if (!fit.reason.empty()) return fit;
  fit.curve = one;
  if (samples.size() < kFewestForTwo || one.rmse_c < kFinestErrorC) return fit;

  const HeatCurve two = LeastSquares(times_s, degrees, 2, taus_s).solve();
  if (two.rmse_c <= kClearlyBetter * one.rmse_c && fault_of(two, interval_s, window_s).empty() &&
      two.terms[1].tau_s.value >= kFarApart * two.terms[0].tau_s.value)
    fit.two_constants = two;
  return fit;
}

void fit_run(HeatRun& run, const std::optional<Interval>& window_s) {
  const auto in_phase = [](Phase phase) {
    return [phase](const HeatSample& sample) { return sample.phase == phase; };
  };
  if (window_s) {
    constexpr double kRoundingS = 1e-6;
    run.fit = fit_where(run, [&](const HeatSample& sample) {
      const double time_s = sample.time_s - run.samples.front().time_s;
      return window_s->overlaps({time_s - kRoundingS, time_s + kRoundingS});
    });
  } else if (std::ranges::any_of(run.samples, in_phase(Phase::load))) {
    run.fit = fit_where(run, in_phase(Phase::load));
    if (std::ranges::any_of(run.samples, in_phase(Phase::cool)))
      run.cooling = fit_where(run, in_phase(Phase::cool));
  } else {
    run.fit = fit_heat(run.samples);
  }
}

}  // namespace bench::analysis
