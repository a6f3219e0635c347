#include "workloads/cnn/inference.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/common/integer.hpp"
#include "model/append.hpp"
#include "platform/cuda/cuda.hpp"
#include "platform/cuda/graph.hpp"
#include "text/strings.hpp"
#include "workloads/cnn/layer_plans.hpp"
#include "workloads/cnn/network_run.hpp"
#include "workloads/cnn/schedule.hpp"
#include "workloads/cnn/state_dict.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"

template <>
inline constexpr std::array bench::kNames<bench::kernels::Layout>{"planar", "interleaved",
                                                                  "blocked"};

namespace bench::workloads::cnn {
namespace {

using kernels::Element;
using kernels::Layer;
using kernels::LayerOperands;
using kernels::LayerPlan;
using kernels::LayerPlans;

// Layers that agree in this have the same plans.
Shape signature_of(const Layer& layer) {
  return {static_cast<int>(layer.kind),
          layer.in.channels,
          layer.in.height,
          layer.in.width,
          layer.out.channels,
          layer.window,
          layer.stride,
          layer.padding,
          layer.groups,
          layer.last ? 1 : 0,
          layer.biased ? 1 : 0,
          layer.residual ? 1 : 0,
          static_cast<int>(layer.activation)};
}

// The plans for one kind of layer, and the indices of those that are still in the running.
struct Shortlist {
  LayerPlans plans;
  std::vector<std::size_t> finalists{};
  std::size_t leader = 0;
};

using Shortlists = std::map<Shape, Shortlist>;

class InferencePlanner {
 public:
  InferencePlanner(const Case& task, const Network& network, Context& context)
      : context_(context),
        on_gpu_(task.device == DeviceKind::cuda),
        library_(task.device, context.stream()),
        schedule_(task, network) {
    setting_.threads = task.threads;
    setting_.tuned = task.impl == Impl::tuned;
    if (setting_.tuned) setting_.allowed = precision_of(task.params);
    setting_.staging = context.scratch<float>(schedule_.staging_floats);
    setting_.workspace = context.scratch<std::byte>(schedule_.workspace_bytes);
    setting_.workspace_bytes = schedule_.workspace_bytes;

    // Of such a size that the values between the layers neither overflow nor become subnormal.
    Array noise(DType::float32, {schedule_.trial_floats});
    Random(task.seed, "trial").fill(noise, 0, 1e-4);
    const std::int64_t trial_floats = schedule_.trial_offsets.back() + noise.size();
    auto* trial = context.scratch<float>(trial_floats);
    trial_ = trial;
    context.copy(trial, noise.data<float>(), noise.bytes().size());
    repeat_to_fill(context, trial, noise.size(), trial_floats);

    std::vector<float*> buffers;
    for (const std::int64_t floats : schedule_.buffer_floats)
      buffers.push_back(context.scratch<float>(floats));
    for (std::size_t i = 0; i < schedule_.nodes.size(); ++i) {
      const NetworkNode& node = schedule_.nodes[i];
      operands_.push_back(
          {node.layer.first ? context.input<float>("images") : operands_[node.input].output,
           buffers[schedule_.buffer_of[i]], trial + schedule_.trial_offsets[i], trial, trial});
    }
    operands_.back().output = context.output<float>("logits");
  }

  NetworkFunction finish(const Arrays& state) && {
    LayerPlans plans = best_plans();
    std::map<std::string, std::int64_t> makers;
    auto arithmetic = kernels::Arithmetic::fp32;
    for (std::size_t i = 0; i < plans.size(); ++i) {
      load(values_of(schedule_.nodes[i], state), plans[i].arrangement, operands_[i]);
      ++makers[plans[i].maker];
      arithmetic = std::max(arithmetic, plans[i].arithmetic);
    }
    std::vector<std::string> shares;
    shares.reserve(makers.size());
    for (const auto& [maker, count] : makers) shares.push_back(std::to_string(count) + " " + maker);
    context_.metric("algorithm", join(shares, ", "));
    context_.metric("arithmetic", name_of(arithmetic));
    const auto is_fused = [](const LayerPlan& plan) { return plan.absorbed.has_value(); };
    context_.metric("fused_pairs", std::int64_t{std::ranges::count_if(plans, is_fused)});
    return run_of_network(schedule_, std::move(plans), operands_, setting_.element);
  }

 private:
  // Leaves `setting_` with the storage that they need.
  LayerPlans best_plans() {
    std::vector<std::pair<Storage, Shortlists>> entries;
    std::vector<std::function<void()>> runs;
    for (const Storage storage :
         setting_.tuned ? library_.storages(setting_.allowed) : library_.baseline_storages()) {
      use(storage);
      Shortlists lists = choose_layer_by_layer();
      if (lists.empty()) continue;
      runs.push_back(in_turn(leaders(lists)));
      entries.emplace_back(storage, std::move(lists));
      if (!setting_.tuned) break;
    }
    if (entries.empty())
      throw std::runtime_error("the library has no way to run one of the layers");
    auto& [storage, lists] = entries[setting_.tuned ? context_.fastest(runs) : 0];
    use(storage);
    context_.metric("layout", name_of(storage.layout));
    choose_in_whole_network(lists);
    return leaders(lists);
  }

  void use(Storage storage) {
    setting_.layout = storage.layout;
    setting_.element = storage.element;
  }

  [[nodiscard]] std::function<void()> in_turn(LayerPlans plans) const {
    return std::bind_front(run_of_network(schedule_, std::move(plans), operands_, setting_.element),
                           nullptr);
  }

  // On a GPU a short kernel overlaps with those before and after it, so a plan that is as fast as
  // another when it follows itself can be far slower in a network. Such a layer is timed in turn
  // with the one before, and its best few plans are then timed in the whole network.
  [[nodiscard]] bool depends_on_neighbours(const kernels::Layer& layer) const {
    constexpr std::int64_t kMostMultiplyAdds = 250'000'000;
    return on_gpu_ && layer.multiply_adds() <= kMostMultiplyAdds / schedule_.batch;
  }

  [[nodiscard]] bool is_in_lanes(std::size_t node) const {
    return std::cmp_less(node, schedule_.lane_nodes);
  }

  [[nodiscard]] LayerPlans candidates_for(std::size_t node) const {
    const Layer& layer = schedule_.nodes[node].layer;
    kernels::LayerSetting setting = setting_;
    setting.batch = schedule_.images_at_once[node];
    if (is_in_lanes(node)) {
      setting.in_lanes = true;
      setting.threads = 1;
      setting.workspace_bytes = Schedule::kLaneWorkspaceBytes;
    }
    LayerPlans plans = library_.plans(layer, setting, operands_[node]);
    if (schedule_.fusable[node])
      append(library_.fused_plans(schedule_.nodes[node - 1].layer, layer, setting), plans);
    std::erase_if(plans, [&](const LayerPlan& plan) {
      return plan.arrangement.bytes > byte_count(DType::float32, {schedule_.trial_floats});
    });
    return plans;
  }

  // Nodes that agree in this are given the same plan.
  [[nodiscard]] Shape kind_of(std::size_t node) const {
    Shape kind = signature_of(schedule_.nodes[node].layer);
    kind.push_back(is_in_lanes(node) ? 0 : schedule_.images_at_once[node]);
    if (schedule_.fusable[node]) append(signature_of(schedule_.nodes[node - 1].layer), kind);
    return kind;
  }

  // The best plan so far for each node, up to the first that has no shortlist yet.
  [[nodiscard]] LayerPlans leaders(const Shortlists& lists) const {
    LayerPlans chosen;
    for (std::size_t node = 0; node < schedule_.nodes.size(); ++node) {
      const auto list = lists.find(kind_of(node));
      if (list == lists.end()) break;
      const LayerPlan& plan = list->second.plans[list->second.leader];
      if (plan.absorbed) chosen.back() = {plan.maker, nullptr, *plan.absorbed};
      chosen.push_back(plan);
    }
    return chosen;
  }

  // Times `run_of(i)` for each of the `entrants`, which are indices of the list's plans.
  template <class RunOf>
  std::size_t fastest_of(const Shortlist& list, const std::vector<std::size_t>& entrants,
                         const RunOf& run_of) {
    if (entrants.size() == 1) return entrants.front();
    std::vector<std::function<void()>> runs(list.plans.size());
    for (const std::size_t i : entrants) runs[i] = run_of(i);
    return context_.fastest(runs);
  }

  // A plan with larger weights, such as Winograd's, would look too good if its trials found them in
  // the cache. In the network they come from memory, unless several groups of images use them.
  void move_trial_weights(std::size_t node, std::int64_t bytes) {
    if (schedule_.images_at_once[node] < schedule_.batch) return;
    const std::int64_t floats = kernels::round_up(bytes, 1024) / bytes_of(Element::float32);
    if (trial_offset_ > schedule_.trial_offsets.back()) trial_offset_ = 0;
    operands_[node].weights = trial_ + std::exchange(trial_offset_, trial_offset_ + floats);
  }

  // The plans are dealt into heats, whose winners are the finalists. `chosen` has the plans of the
  // nodes before this one.
  Shortlist shortlist(LayerPlans plans, const LayerPlans& chosen) {
    constexpr std::size_t kHeats = 3;
    const std::size_t node = chosen.size();
    const bool is_short = depends_on_neighbours(schedule_.nodes[node].layer);
    const bool with_neighbour = plans.back().absorbed || (node > 0 && is_short);
    Shortlist list{std::move(plans)};
    const auto run_of = [&](std::size_t i) {
      return [&, &plan = list.plans[i]] {
        if (with_neighbour && !plan.absorbed) run_node(chosen.back(), operands_, node - 1);
        if (!on_gpu_) move_trial_weights(node, plan.arrangement.bytes);
        run_node(plan, operands_, node, true);
      };
    };
    std::vector<std::vector<std::size_t>> heats(is_short ? std::min(kHeats, list.plans.size()) : 1);
    for (std::size_t i = 0; i < list.plans.size(); ++i) heats[i % heats.size()].push_back(i);
    for (const auto& heat : heats) list.finalists.push_back(fastest_of(list, heat, run_of));
    list.leader = fastest_of(list, list.finalists, run_of);
    return list;
  }

  // Empty if some layer cannot be run with this storage.
  Shortlists choose_layer_by_layer() {
    Shortlists lists;
    for (std::size_t node = 0; node < schedule_.nodes.size(); ++node) {
      const Shape kind = kind_of(node);
      if (!lists.contains(kind)) {
        LayerPlans plans = candidates_for(node);
        if (plans.empty()) return {};
        lists[kind] = shortlist(std::move(plans), leaders(lists));
      }
      // The next layer's plans are timed on its output.
      const Shortlist& list = lists[kind];
      if (setting_.tuned) run_node(list.plans[list.leader], operands_, node);
    }
    return lists;
  }

  void choose_in_whole_network(Shortlists& lists) {
    for (auto& entry : lists) {
      Shortlist& list = entry.second;
      list.leader = fastest_of(list, list.finalists, [&](std::size_t i) {
        list.leader = i;
        return in_turn(leaders(lists));
      });
    }
  }

  template <class Half>
  const void* keep_rounded(const std::vector<float>& values, DType dtype) {
    Array rounded(dtype, {std::ssize(values)});
    std::ranges::copy(values, rounded.data<Half>());
    return context_.keep<Half>(std::move(rounded));
  }

  void load(const LayerValues& values, const kernels::Arrangement& arrangement, LayerOperands& at) {
    at.weights = at.rounded_bias = at.bias = nullptr;
    if (!values.bias.empty()) {
      at.rounded_bias = at.bias = context_.keep<float>(array_of(values.bias));
      if (setting_.element == Element::float16)
        at.rounded_bias = keep_rounded<Float16>(values.bias, DType::float16);
      if (setting_.element == Element::bfloat16)
        at.rounded_bias = keep_rounded<BFloat16>(values.bias, DType::bfloat16);
    }
    if (values.weights.empty()) return;
    Array arranged(DType::uint8, {arrangement.bytes});
    arrangement.apply(values.weights.data(), arranged.bytes().data());
    at.weights = context_.keep<std::uint8_t>(std::move(arranged));
  }

  Context& context_;
  bool on_gpu_;
  LayerLibrary library_;
  Schedule schedule_;
  kernels::LayerSetting setting_;
  std::vector<LayerOperands> operands_;
  const float* trial_ = nullptr;
  std::int64_t trial_offset_ = 0;
};

}  // namespace

std::int64_t inference_scratch_bytes(const Case& task, const Network& network) {
  return Schedule(task, network).bytes();
}

Kernel prepare_inference(const Case& task, const Network& network, const Arrays& state,
                         Context& context) {
  NetworkFunction run = InferencePlanner(task, network, context).finish(state);
  if constexpr (platform::kHasCuda) {
    if (task.device == DeviceKind::cuda && task.impl == Impl::tuned) {
      return [launch = platform::as_one_launch(
                  context.stream(), std::bind_front(std::move(run), nullptr))](Call&) { launch(); };
    }
  }
  return [run = std::move(run)](Call& call) { run(call.is_profiled() ? &call : nullptr); };
}

}  // namespace bench::workloads::cnn
