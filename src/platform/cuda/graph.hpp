#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace bench::platform {

/// How many kernels and fills `work` queues on `stream`. Empty if it cannot be recorded.
std::optional<std::int64_t> count_graph_launches(void* stream, const std::function<void()>& work);

/// Records what `work` queues on `stream`, without running it, and returns a function that queues
/// all of it in one go. The function is empty if this work cannot be recorded.
std::function<void()> record_graph(void* stream, const std::function<void()>& work);

/// `work` as one launch, if it can be recorded. In a later recording it is queued piece by piece,
/// since a graph within a graph starts and ends with a gap.
std::function<void()> as_one_launch(void* stream, std::function<void()> work);

}  // namespace bench::platform
