#pragma once

#include <string>
#include <vector>

#include "bench/random.hpp"

namespace bench::workloads {

std::vector<std::string> environment_names();

/// Fills `channels` [n, aps, ues] with gains between points scattered in the environment. A channel
/// that is singular by chance is drawn again.
void draw_channels(const std::string& environment, const Random& random, Array& channels);

/// Fills `channels` with gains of a usual size, in which the last user can hardly be told from the
/// first. Forming their Gram matrix in float32 loses the difference.
void draw_close_users(const Random& random, Array& channels);

/// Throws `InputError` if one of the first `count` channels has a zero or is nearly singular.
void require_usable(const Array& channels, std::int64_t count);

}  // namespace bench::workloads
