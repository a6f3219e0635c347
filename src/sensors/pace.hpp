#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "platform/device.hpp"

namespace bench::sensors {

/// The passing of time, as whatever polls a sensor sees it, so that tests can script it.
struct Pace {
  std::function<double()> now_s = platform::now_s;
  std::function<void(double)> sleep_s = [](double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  };
};

}  // namespace bench::sensors
