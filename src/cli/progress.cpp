#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/console.hpp"
#include "platform/device.hpp"
#include "text/unicode.hpp"

namespace bench::cli {
namespace {

constexpr double kBarDelayS = 0.5;
constexpr double kBarIntervalS = 0.2;
constexpr double kLineDelayS = 2;
constexpr double kLineIntervalS = 10;
constexpr double kOverdueAfterS = 1;
constexpr std::size_t kBarWidth = 16;

std::string roughly(double seconds) {
  const auto whole = std::max(1L, std::lround(seconds));
  if (whole < 120) return fmt::format("{} s", whole);
  if (whole < 7200) return fmt::format("{} min", (whole + 30) / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

ProgressDisplay::ProgressDisplay()
    : terminal_(is_terminal(STDERR_FILENO)),
      start_s_(platform::now_s()),
      next_shown_s_(start_s_ + (terminal_ ? kBarDelayS : kLineDelayS)) {}

void ProgressDisplay::end_in(double left_s) { end_s_ = platform::now_s() + left_s; }

void ProgressDisplay::begin_case(std::string name, double max_time_s) {
  cases_ = std::max(cases_, ++begun_);
  max_time_s_ = max_time_s;
  name_ = std::move(name);
  phase_ = runner::kFirstPhase;
  case_start_s_ = platform::now_s();
  case_end_s_.reset();
}

void ProgressDisplay::update(const runner::Progress* news) {
  const double now_s = platform::now_s();
  if (news != nullptr) {
    phase_ = news->phase;
    case_end_s_ = news->left_s ? std::optional(now_s + *news->left_s) : std::nullopt;
  }
  if (now_s < next_shown_s_) return;
  next_shown_s_ = now_s + (terminal_ ? kBarIntervalS : kLineIntervalS);
  if (!terminal_) return write_error_stream(line(now_s) + "\n");

  const double elapsed_s = now_s - start_s_;
  const auto left = left_s(now_s);
  const auto filled =
      static_cast<std::size_t>(left ? kBarWidth * elapsed_s / (elapsed_s + *left) : 0);
  const std::string text =
      fmt::format("[{:.<{}}] {}", std::string(filled, '#'), kBarWidth, line(now_s));
  write_error_stream("\r" + shorten(text, standard_error().width - 1) + "\033[K");
  bar_showing_ = true;
}

void ProgressDisplay::clear() {
  if (std::exchange(bar_showing_, false)) write_error_stream("\r\033[K");
}

void ProgressDisplay::warn(const std::string& message) {
  clear();
  report_warning(message);
}

void ProgressDisplay::report_error(const std::string& message) {
  clear();
  cli::report_error(message);
}

// The mean time of the cases that have finished, or for the first case its time allowed.
double ProgressDisplay::usual_s() const {
  const auto finished = static_cast<double>(begun_ - 1);
  return finished > 0 ? (case_start_s_ - start_s_) / finished : max_time_s_;
}

// Whether the case has gone on for so long past its expected end that it may never end.
bool ProgressDisplay::is_overdue(double now_s) const {
  const double expected_s = case_end_s_ ? *case_end_s_ - case_start_s_ : usual_s();
  return now_s - case_start_s_ > 1.5 * expected_s + kOverdueAfterS;
}

// Assumes that the cases to come will take as long as those so far.
std::optional<double> ProgressDisplay::left_s(double now_s) const {
  if (end_s_ && now_s < *end_s_ + kOverdueAfterS) return std::max(*end_s_ - now_s, 0.0);
  const bool is_first = begun_ == 1;
  const auto to_come = static_cast<double>(cases_ - begun_);
  if (end_s_ || is_overdue(now_s) || (is_first && !case_end_s_ && to_come == 0))
    return std::nullopt;
  const double end_s = std::max(now_s, case_end_s_.value_or(case_start_s_ + usual_s()));
  return end_s - now_s + to_come * (is_first ? end_s - case_start_s_ : usual_s());
}

std::string ProgressDisplay::line(double now_s) const {
  std::string outlook = "time left not yet known";
  if (const auto left = left_s(now_s)) {
    outlook = (end_s_ ? "at most " : "about ") + roughly(*left) + " left";
  } else if (end_s_ || case_end_s_) {
    outlook = "taking longer than expected";
  }
  return printable(fmt::format("{}{} gone, {}: {} ({})",
                               end_s_ ? "" : fmt::format("{}/{}, ", begun_, cases_),
                               roughly(now_s - start_s_), outlook, name_, phase_));
}

}  // namespace bench::cli
