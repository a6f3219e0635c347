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
  phase_ = "preparing";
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

// Assumes that the cases to come will take as long as those so far. There is no estimate if the
// final case reports no time left, and has already run far longer than the others.
std::optional<double> ProgressDisplay::left_s(double now_s) const {
  if (end_s_) return std::max(*end_s_ - now_s, 0.0);
  const auto finished = static_cast<double>(begun_ - 1);
  const auto to_come = static_cast<double>(cases_ - begun_);
  if (finished == 0 && !case_end_s_ && to_come == 0) return std::nullopt;
  const double usual_s = finished > 0 ? (case_start_s_ - start_s_) / finished : max_time_s_;
  if (!case_end_s_ && to_come == 0 && now_s > case_start_s_ + 2 * usual_s) return std::nullopt;
  const double end_s = std::max(now_s, case_end_s_.value_or(case_start_s_ + usual_s));
  return end_s - now_s + to_come * (finished > 0 ? usual_s : end_s - case_start_s_);
}

std::string ProgressDisplay::line(double now_s) const {
  const auto left = left_s(now_s);
  return printable(fmt::format("{}{} gone, {}: {} ({})",
                               end_s_ ? "" : fmt::format("{}/{}, ", begun_, cases_),
                               roughly(now_s - start_s_),
                               left ? (end_s_ ? "at most " : "about ") + roughly(*left) + " left"
                                    : "time left not yet known",
                               name_, phase_));
}

}  // namespace bench::cli
