#pragma once

#include "harness/buffers.hpp"

namespace bench::harness {

/// Throws `WrongAnswer` if a kernel has changed one of its inputs, or has written next to one of
/// its arrays. The buffers must be in host memory.
void require_intact(const Buffers& buffers);

}  // namespace bench::harness
