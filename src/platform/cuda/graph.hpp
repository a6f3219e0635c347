#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace bench::platform {

/// Counts the kernels and memsets that `work` queues on `stream`, without running them. Returns
/// nothing if the work cannot be captured in a CUDA graph.
std::optional<std::int64_t> count_graph_launches(void* stream, const std::function<void()>& work);

/// Captures what `work` queues on `stream` in a CUDA graph, without running it, and returns a
/// function that launches the graph. The function is empty if the work cannot be captured.
std::function<void()> record_graph(void* stream, const std::function<void()>& work);

/// Returns a function that launches `work` as one CUDA graph, or `work` itself if it cannot be
/// captured. When called during another capture, the function queues the work directly, because a
/// graph nested in a graph has an idle gap at its start and its end.
std::function<void()> as_one_launch(void* stream, std::function<void()> work);

}  // namespace bench::platform
