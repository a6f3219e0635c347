#include "platform/cuda/graph.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "platform/cuda/check.hpp"

namespace bench::platform {
namespace {

// Captures what `work` queues as a CUDA graph. Returns null if it does something that cannot be
// captured.
std::shared_ptr<CUgraph_st> capture(cudaStream_t queue, const std::function<void()>& work) {
  check_cuda(cudaStreamBeginCapture(queue, cudaStreamCaptureModeThreadLocal),
             "cudaStreamBeginCapture");
  bool recorded = true;
  try {
    work();
  } catch (const std::exception&) {
    recorded = false;  // A real error will be thrown again when the work is launched directly.
  }
  cudaGraph_t graph = nullptr;
  recorded = cudaStreamEndCapture(queue, &graph) == cudaSuccess && recorded;
  if (recorded) return {graph, cudaGraphDestroy};
  if (graph != nullptr) cudaGraphDestroy(graph);
  cudaGetLastError();
  return nullptr;
}

}  // namespace

std::optional<std::int64_t> count_graph_launches(void* stream, const std::function<void()>& work) {
  const auto graph = capture(static_cast<cudaStream_t>(stream), work);
  if (!graph) return std::nullopt;
  std::size_t count = 0;
  check_cuda(cudaGraphGetNodes(graph.get(), nullptr, &count), "cudaGraphGetNodes");
  if (count == 0) return 0;
  std::vector<cudaGraphNode_t> nodes(count);
  check_cuda(cudaGraphGetNodes(graph.get(), nodes.data(), &count), "cudaGraphGetNodes");
  return std::ranges::count_if(nodes, [](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    check_cuda(cudaGraphNodeGetType(node, &type), "cudaGraphNodeGetType");
    return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemset;
  });
}

std::function<void()> record_graph(void* stream, const std::function<void()>& work) {
  auto* queue = static_cast<cudaStream_t>(stream);
  const auto graph = capture(queue, work);
  cudaGraphExec_t executable = nullptr;
  if (!graph || cudaGraphInstantiateWithFlags(&executable, graph.get(), 0) != cudaSuccess) {
    cudaGetLastError();
    return {};
  }
  const std::shared_ptr<CUgraphExec_st> owned(executable, cudaGraphExecDestroy);
  check_cuda(cudaGraphUpload(executable, queue), "cudaGraphUpload");
  return [owned, queue] { check_cuda(cudaGraphLaunch(owned.get(), queue), "cudaGraphLaunch"); };
}

std::function<void()> as_one_launch(void* stream, std::function<void()> work) {
  std::function<void()> replay = record_graph(stream, work);
  if (!replay) return work;
  return [stream, work = std::move(work), replay = std::move(replay)] {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check_cuda(cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &status),
               "cudaStreamIsCapturing");
    (status == cudaStreamCaptureStatusNone ? replay : work)();
  };
}

}  // namespace bench::platform
