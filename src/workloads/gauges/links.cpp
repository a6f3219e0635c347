#include "workloads/gauges/links.hpp"

#include <span>

#include "kernels/gauges/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/gauges/loads.hpp"

namespace bench::workloads {
namespace {

constexpr std::int64_t kNodeWords = LinkLoad::kNodeBytes / sizeof(std::int32_t);

// A linear congruential generator with these constants visits every node before it comes back, if
// their number is a power of two. No prefetcher foresees its order.
std::int64_t node_after(std::int64_t node, std::int64_t hops, std::int64_t nodes) {
  auto place = static_cast<std::uint64_t>(node);
  for (std::uint64_t factor = 1664525, addend = 1013904223; hops > 0; hops /= 2) {
    if (hops % 2 == 1) place = place * factor + addend;
    addend *= factor + 1;  // These two make the step twice as long.
    factor *= factor;
  }
  return static_cast<std::int64_t>(place % static_cast<std::uint64_t>(nodes));
}

}  // namespace

Description LinkLoad::describe() const {
  return load_called("links", {Parameter::extent("nodes", ""), Parameter::extent("walkers", ""),
                               Parameter::extent("hops", "")});
}

Problem LinkLoad::problem(const Case& task) const {
  const Shape walkers{task.params.integer("walkers")};
  return {{{"links", DType::int32, {task.params.integer("nodes"), kNodeWords}, Role::constant},
           {"starts", DType::int32, walkers, Role::constant},
           {"ends", DType::int32, walkers, Role::output}},
          {}};
}

// The walkers start evenly spread round the ring, so that none finds what another has just loaded.
void LinkLoad::generate(const Case& task, const std::string& name, const Random& /*random*/,
                        Array& array) const {
  const std::int64_t nodes = task.params.integer("nodes");
  auto* places = array.data<std::int32_t>();
  const bool are_starts = name == "starts";
#pragma omp parallel for if (array.size() > 1 << 18)
  for (std::int64_t i = 0; i < array.size(); ++i) {
    std::int64_t node = 0;
    if (are_starts) node = node_after(0, i * nodes / array.size(), nodes);
    if (!are_starts && i % kNodeWords == 0) node = node_after(i / kNodeWords, 1, nodes);
    places[i] = static_cast<std::int32_t>(node * kNodeWords);
  }
}

Kernel LinkLoad::prepare(const Case& task, Context& context) const {
  const kernels::LinkWalk walk{context.input<std::int32_t>("links"),
                               context.input<std::int32_t>("starts"),
                               context.output<std::int32_t>("ends"), task.params.integer("walkers"),
                               task.params.integer("hops")};
  return [walk, task, stream = context.stream()](Call&) {
    if constexpr (platform::kHasCuda) {
      if (task.device == DeviceKind::cuda) return kernels::cuda::walk_links(walk, stream);
    }
    for (std::int64_t walker = 0; walker < walk.walkers; ++walker) walk(walker);
  };
}

void LinkLoad::verify(const Case& task, Verifier& verifier) const {
  const Array& starts = verifier.input("starts");
  std::vector<double> ends;
  for (const std::int32_t start : std::span(starts.data<std::int32_t>(), starts.size())) {
    const std::int64_t node =
        node_after(start / kNodeWords, task.params.integer("hops"), task.params.integer("nodes"));
    ends.push_back(static_cast<double>(node * kNodeWords));
  }
  verifier.expect("ends", 0, ends);
}

}  // namespace bench::workloads
