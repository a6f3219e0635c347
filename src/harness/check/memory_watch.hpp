#pragma once

#include "harness/prepared_case.hpp"

namespace bench::harness {

/// Throws `WrongAnswer` if a kernel has changed one of its inputs, or has written next to one of
/// its arrays. A whole cycle must have run since the buffers were last reset.
void require_intact(PreparedCase& prepared);

}  // namespace bench::harness
