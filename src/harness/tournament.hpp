#pragma once

#include <functional>
#include <vector>

#include "model/case_spec.hpp"
#include "platform/device.hpp"

namespace bench::harness {

/// The index of the quickest of `candidates`, of which there must be at least one. They take turns,
/// so that a clock which is still ramping up favours none, and hopeless ones drop out early. By
/// the host's clock, each pays for its launches and for a wait.
std::size_t find_fastest(platform::Device& device, Clock clock,
                         const std::vector<std::function<void()>>& candidates);

}  // namespace bench::harness
