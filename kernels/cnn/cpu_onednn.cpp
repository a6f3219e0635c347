// Runs a network's layers as oneDNN primitives; cnn.hpp gives the maths and the layouts. A bias, a
// residual and an activation are fused into the convolution before them, so they need no pass over
// memory of their own. oneDNN's kernels determine the speed.
#include "kernels/common/cpu_onednn.hpp"
#include "kernels/cnn/cpu.hpp"

namespace bench::kernels::cpu {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using Tag = memory::format_tag;
using Kind = Layer::Kind;

constexpr auto kInference = dnnl::prop_kind::forward_inference;

memory::desc floats(const memory::dims& dims, Tag tag) {
  return {dims, memory::data_type::f32, tag};
}

Tag tag_of(Layout layout) {
  if (layout != Layout::blocked) return layout == Layout::planar ? Tag::nchw : Tag::nhwc;
  return onednn::cpu_has(dnnl::cpu_isa::avx512_core) ? Tag::nChw16c : Tag::nChw8c;
}

// An eltwise operation takes two parameters, alpha and beta. Clipping uses them as its limits. ReLU
// uses alpha as its slope below zero, and ignores beta.
algorithm eltwise_of(Activation activation) {
  return activation == Activation::relu ? algorithm::eltwise_relu : algorithm::eltwise_clip;
}
float eltwise_beta(Activation activation) {
  return activation == Activation::relu ? 0 : highest_of(activation);
}

// Maps an argument of a primitive to one of the layer's operands.
struct Binding {
  int argument;
  memory::desc desc;
  std::function<const void*(const LayerOperands&)> data;
};

LayerPlan plan_of(const dnnl::primitive& primitive, const std::vector<Binding>& bindings) {
  std::unordered_map<int, memory> arguments;
  for (const Binding& binding : bindings)
    arguments[binding.argument] = memory(binding.desc, onednn::engine(), nullptr);
  return {"oneDNN", [=, stream = dnnl::stream(onednn::engine())](const LayerOperands& at) mutable {
            for (const Binding& binding : bindings)
              arguments[binding.argument].set_data_handle(const_cast<void*>(binding.data(at)));
            onednn::execute(primitive, stream, arguments);
          }};
}

// oneDNN takes as many threads as OpenMP's default allows the calling thread.
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  ~OneThread() { omp_set_num_threads(usual_); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

 private:
  int usual_ = omp_get_max_threads();
};

// Several threads can run this plan at once, as long as the primitive needs no scratchpad.
LayerPlan lane_plan_of(const dnnl::primitive& primitive, const std::vector<Binding>& bindings) {
  return {"oneDNN", [=](const LayerOperands& at) {
            const OneThread alone;
            plan_of(primitive, bindings).run(at);
          }};
}

// Returns a plan that copies the input to the output, converting from one layout to the other.
LayerPlan reordering(const memory::desc& from, const memory::desc& to) {
  return plan_of(
      dnnl::reorder({onednn::engine(), from, onednn::engine(), to}),
      {{DNNL_ARG_FROM, from, &LayerOperands::input}, {DNNL_ARG_TO, to, &LayerOperands::output}});
}

class Planner {
 public:
  Planner(const Layer& layer, const LayerSetting& setting)
      : layer_(layer),
        setting_(setting),
        in_(tensor(layer.in, tag_of(layer.first && setting.layout == Layout::blocked
                                        ? Layout::planar  // oneDNN's first convolutions read this.
                                        : setting.layout))),
        out_(layer.kind == Kind::dense ? values({setting.batch, layer.out.channels}, Tag::nc)
                                       : tensor(layer.out, tag_of(setting.layout))) {
    if (layer.last) out_ = floats({setting.batch, layer.out.channels}, Tag::nc);
    // A tensor with one pixel is the same in every layout, so it is described as a matrix, on which
    // a dense layer is fastest.
    if (is_flat()) in_ = values({setting.batch, layer.in.channels}, Tag::nc);
  }

  LayerPlans plans() && {
    switch (layer_.kind) {
      case Kind::convolution:
        add_convolution(algorithm::convolution_direct);
        if (setting_.tuned && layer_.window == 3) add_convolution(algorithm::convolution_winograd);
        break;
      case Kind::dense:
        add_filter<dnnl::inner_product_forward>(onednn::choose<dnnl::inner_product_forward>(
            fusion(), kInference, in_, values(filter_dims(), Tag::any), bias(), out_));
        break;
      case Kind::batch_norm: add_batch_norm(); break;
      case Kind::add: add_residual(); break;
      case Kind::activation:
        add<dnnl::eltwise_forward>(kInference, eltwise_of(layer_.activation),
                                   BENCH_ONEDNN_ALIKE(in_), 0.0F, eltwise_beta(layer_.activation));
        break;
      case Kind::max_pool: add_pool(algorithm::pooling_max); break;
      case Kind::mean_pool: add_pool(algorithm::pooling_avg_exclude_padding); break;
      case Kind::local_norm:
        add<dnnl::lrn_forward>(kInference, algorithm::lrn_across_channels, BENCH_ONEDNN_ALIKE(in_),
                               memory::dim{kLocalNormChannels}, float{kLocalNormAlpha},
                               float{kLocalNormBeta}, 1.0F);
        break;
    }
    return std::move(plans_);
  }

 private:
  [[nodiscard]] memory::desc values(const memory::dims& dims, Tag tag) const {
    using Type = memory::data_type;
    return {dims, setting_.element == Element::bfloat16 ? Type::bf16 : Type::f32, tag};
  }

  [[nodiscard]] memory::desc tensor(const Volume& volume, Tag tag) const {
    return values({setting_.batch, volume.channels, volume.height, volume.width}, tag);
  }

  [[nodiscard]] bool is_flat() const { return layer_.kind == Kind::dense && layer_.taps() == 1; }
  [[nodiscard]] memory::desc per_channel() const { return floats({layer_.out.channels}, Tag::x); }
  [[nodiscard]] memory::desc bias() const { return layer_.biased ? per_channel() : memory::desc(); }
  static memory::dims both(int value) { return {value, value}; }

  [[nodiscard]] memory::dims filter_dims() const {
    if (is_flat()) return {layer_.out.channels, layer_.in.channels};
    memory::dims dims{layer_.out.channels / layer_.groups, layer_.in.channels / layer_.groups,
                      layer_.window_height(), layer_.window_width()};
    if (layer_.groups > 1) dims.insert(dims.begin(), layer_.groups);
    return dims;
  }

  [[nodiscard]] dnnl::primitive_attr fusion() const {
    dnnl::post_ops after;
    if (layer_.residual) after.append_sum(1);
    if (layer_.activation != Activation::none) {
      onednn::append_eltwise(after, eltwise_of(layer_.activation), 0,
                             eltwise_beta(layer_.activation));
    }
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    return attributes;
  }

  [[nodiscard]] std::vector<Binding> ends() const {
    return {{DNNL_ARG_SRC, in_, &LayerOperands::input},
            {DNNL_ARG_DST, out_, &LayerOperands::output}};
  }

  template <class Primitive, class... Arguments>
  void add(const Arguments&... arguments) {
    if (const auto chosen = onednn::choose<Primitive>({}, arguments...); suits(chosen))
      add_plan(Primitive(chosen), ends());
  }

  [[nodiscard]] bool suits(const dnnl::primitive_desc_base& chosen) const {
    return chosen &&
           (!setting_.in_lanes || chosen.query_s64(dnnl::query::memory_consumption_s64) == 0);
  }

  LayerPlan& add_plan(const dnnl::primitive& primitive, const std::vector<Binding>& bindings) {
    return plans_.emplace_back((setting_.in_lanes ? lane_plan_of : plan_of)(primitive, bindings));
  }

  void add_pool(algorithm kind) {
    add<onednn::Pooling>(kInference, kind, in_, out_, both(layer_.stride),
                         memory::dims{layer_.window_height(), layer_.window_width()}, both(0),
                         both(layer_.padding), both(layer_.padding));
  }

  void add_residual() {
    const auto chosen = onednn::choose<dnnl::binary>({}, algorithm::binary_add, out_, in_, out_);
    if (!suits(chosen)) return;
    add_plan(dnnl::binary(chosen), {{DNNL_ARG_SRC_0, out_, &LayerOperands::output},
                                    {DNNL_ARG_SRC_1, in_, &LayerOperands::input},
                                    {DNNL_ARG_DST, out_, &LayerOperands::output}});
  }

  void add_batch_norm() {
    using Flags = dnnl::normalization_flags;
    using Norm = dnnl::batch_normalization_forward;
    std::vector<Binding> bindings = ends();
    std::int64_t offset = 0;
    for (const int argument : {DNNL_ARG_SCALE, DNNL_ARG_SHIFT, DNNL_ARG_MEAN, DNNL_ARG_VARIANCE}) {
      bindings.push_back({argument, per_channel(), [offset](const LayerOperands& at) {
                            return static_cast<const float*>(at.weights) + offset;
                          }});
      offset += layer_.out.channels;
    }
    const auto chosen =
        onednn::choose<Norm>({}, kInference, BENCH_ONEDNN_ALIKE(in_), float{kBatchNormEpsilon},
                             Flags::use_global_stats | Flags::use_scale | Flags::use_shift);
    if (suits(chosen)) add_plan(Norm(chosen), bindings).arrangement = unchanged_weights(layer_);
  }

  void add_convolution(algorithm kind) {
    add_filter<dnnl::convolution_forward>(onednn::choose<dnnl::convolution_forward>(
        fusion(), kInference, kind, in_, values(filter_dims(), Tag::any), bias(), out_,
        both(layer_.stride), both(layer_.padding), both(layer_.padding)));
  }

  template <class Primitive>
  void add_filter(const typename Primitive::primitive_desc& chosen) {
    if (!suits(chosen)) return;
    const bool needs_staging = layer_.first && setting_.layout == Layout::interleaved;
    if (needs_staging && setting_.in_lanes) return;
    const memory::desc arranged = chosen.weights_desc();
    std::vector<Binding> bindings = ends();
    bindings.push_back({DNNL_ARG_WEIGHTS, arranged, &LayerOperands::weights});
    if (layer_.biased) bindings.push_back({DNNL_ARG_BIAS, bias(), &LayerOperands::bias});
    LayerPlan& plan = add_plan(Primitive(chosen), bindings);

    const Tag plain = is_flat() ? Tag::oi : layer_.groups > 1 ? Tag::goihw : Tag::oihw;
    plan.arrangement = {
        static_cast<std::int64_t>(arranged.get_size()),
        [given = floats(filter_dims(), plain), arranged](const float* from, void* to) {
          reordering(given, arranged).run({from, to});
        }};
    plan.arithmetic = arithmetic_of(setting_.element);
    if (needs_staging) {
      const Volume& image = layer_.in;
      const memory::desc images =
          floats({setting_.batch, image.channels, image.height, image.width}, Tag::nchw);
      plan.run = [stage = reordering(images, in_).run, run = plan.run,
                  staging = setting_.staging](LayerOperands at) {
        stage({at.input, staging});
        at.input = staging;
        run(at);
      };
    }
  }

  const Layer& layer_;
  const LayerSetting& setting_;
  memory::desc in_;
  memory::desc out_;
  LayerPlans plans_;
};

}  // namespace

LayerPlans onednn_layer_plans(const Layer& layer, const LayerSetting& setting) {
  std::optional<OneThread> alone;
  if (setting.in_lanes) alone.emplace();
  return Planner(layer, setting).plans();
}

}  // namespace bench::kernels::cpu
