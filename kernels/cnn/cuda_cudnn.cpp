// Runs a network's layers as calls to cuDNN; cnn.hpp gives the maths and the layouts. cuDNN's
// kernels determine the speed. Its fused convolution supports ReLU but not ReLU6, and works with
// only some algorithms. So each algorithm is also offered unfused, followed by our own kernel for
// the bias and the activation.
#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/cnn/cuda.hpp"
#include "kernels/gemm/cuda.hpp"
#include "platform/cuda/cudnn.hpp"

namespace bench::kernels::cuda {
namespace {

using platform::Cudnn;
using Kind = Layer::Kind;

constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr std::size_t kMostAlgorithms = 3;

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class... Parameters, class... Arguments>
Owned<Handle> make(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle),
                   cudnnStatus_t (*set)(Handle, Parameters...), Arguments... arguments) {
  Handle handle = nullptr;
  Cudnn::get().check(create(&handle), "the creation of a handle");
  Owned<Handle> owned(handle, destroy);
  Cudnn::get().check(set(handle, arguments...), "the setting of a handle");
  return owned;
}

// Holds the cuDNN descriptors of a layer. The methods that run the layer return cuDNN's status.
class Described {
 public:
  Described(const Layer& layer, const LayerSetting& setting, std::shared_ptr<void> handle,
            void* stream)
      : layer_(layer), setting_(setting), handle_(std::move(handle)), stream_(stream) {
    if (!layer.has_filter()) return;
    filter_ = make(dnn_.cudnnCreateFilterDescriptor, dnn_.cudnnDestroyFilterDescriptor,
                   dnn_.cudnnSetFilter4dDescriptor, type(), format(), layer.out.channels,
                   layer.in.channels / layer.groups, layer.window_height(), layer.window_width());
    convolution_ =
        make(dnn_.cudnnCreateConvolutionDescriptor, dnn_.cudnnDestroyConvolutionDescriptor,
             dnn_.cudnnSetConvolution2dDescriptor, layer.padding, layer.padding, layer.stride,
             layer.stride, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
    dnn_.check(dnn_.cudnnSetConvolutionGroupCount(convolution_.get(), layer.groups),
               "cudnnSetConvolutionGroupCount");
    // CUDNN_DEFAULT_MATH allows TF32, but no conversion to a less precise type.
    const cudnnMathType_t math = arithmetic() == Arithmetic::fp32   ? CUDNN_FMA_MATH
                                 : arithmetic() == Arithmetic::tf32 ? CUDNN_DEFAULT_MATH
                                                                    : CUDNN_TENSOR_OP_MATH;
    dnn_.check(dnn_.cudnnSetConvolutionMathType(convolution_.get(), math),
               "cudnnSetConvolutionMathType");
  }

  [[nodiscard]] Arithmetic arithmetic() const {
    const bool has_tf32 = setting_.element == Element::float32 && layer_.has_filter() &&
                          setting_.allowed >= Arithmetic::tf32 && has_tensor_cores();
    return has_tf32 ? Arithmetic::tf32 : arithmetic_of(setting_.element);
  }

  // Returns the algorithms that fit in the workspace, fastest first by cuDNN's own heuristic.
  [[nodiscard]] std::vector<cudnnConvolutionFwdAlgo_t> algorithms() const {
    std::array<cudnnConvolutionFwdAlgoPerf_t, 2 * std::size_t{CUDNN_CONVOLUTION_FWD_ALGO_COUNT}>
        guesses{};
    int count = 0;
    dnn_.check(dnn_.cudnnGetConvolutionForwardAlgorithm_v7(
                   handle(), in_.get(), filter_.get(), convolution_.get(), out_.get(),
                   static_cast<int>(guesses.size()), &count, guesses.data()),
               "cudnnGetConvolutionForwardAlgorithm_v7");
    std::vector<cudnnConvolutionFwdAlgo_t> found;
    for (int i = 0; i < count; ++i) {
      const cudnnConvolutionFwdAlgo_t algorithm = guesses[i].algo;
      std::size_t bytes = 0;
      if (guesses[i].status == CUDNN_STATUS_SUCCESS && std::ranges::count(found, algorithm) == 0 &&
          dnn_.cudnnGetConvolutionForwardWorkspaceSize(handle(), in_.get(), filter_.get(),
                                                       convolution_.get(), out_.get(), algorithm,
                                                       &bytes) == CUDNN_STATUS_SUCCESS &&
          bytes <= workspace_bytes()) {
        found.push_back(algorithm);
      }
    }
    return found;
  }

  [[nodiscard]] bool can_fuse(cudnnConvolutionFwdAlgo_t algorithm) const {
    return setting_.tuned && layer_.biased &&
           (layer_.activation == Activation::relu ||
            (layer_.activation == Activation::none &&
             algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM));
  }

  [[nodiscard]] cudnnStatus_t convolve_fused(cudnnConvolutionFwdAlgo_t algorithm,
                                             const LayerOperands& at) const {
    return dnn_.cudnnConvolutionBiasActivationForward(
        handle(), &kOne, in_.get(), at.input, filter_.get(), at.weights, convolution_.get(),
        algorithm, setting_.workspace, workspace_bytes(), kept(), out_.get(), at.output,
        channels_.get(), at.rounded_bias, activation_.get(), out_.get(), at.output);
  }

  [[nodiscard]] cudnnStatus_t convolve(cudnnConvolutionFwdAlgo_t algorithm,
                                       const LayerOperands& at) const {
    const cudnnStatus_t status = dnn_.cudnnConvolutionForward(
        handle(), &kOne, in_.get(), at.input, filter_.get(), at.weights, convolution_.get(),
        algorithm, setting_.workspace, workspace_bytes(), kept(), out_.get(), at.output);
    if (layer_.biased) finish_layer(layer_, setting_, at, stream_);
    return status;
  }

  // Runs a layer that has no filter, which is any but a convolution or a dense layer.
  [[nodiscard]] cudnnStatus_t pass(const LayerOperands& at) const {
    const std::int64_t channels = layer_.out.channels;
    const auto* norm = static_cast<const float*>(at.weights);
    switch (layer_.kind) {
      case Kind::batch_norm:
        return dnn_.cudnnBatchNormalizationForwardInference(
            handle(), CUDNN_BATCHNORM_SPATIAL, &kOne, &kZero, in_.get(), at.input, out_.get(),
            at.output, channels_.get(), norm, norm + channels, norm + 2 * channels,
            norm + 3 * channels, kBatchNormEpsilon);
      case Kind::add:
        return dnn_.cudnnAddTensor(handle(), &kOne, in_.get(), at.input, &kOne, out_.get(),
                                   at.output);
      case Kind::activation:
        return dnn_.cudnnActivationForward(handle(), activation_.get(), &kOne, in_.get(), at.input,
                                           &kZero, out_.get(), at.output);
      case Kind::local_norm:
        return dnn_.cudnnLRNCrossChannelForward(handle(), local_norm_.get(),
                                                CUDNN_LRN_CROSS_CHANNEL_DIM1, &kOne, in_.get(),
                                                at.input, &kZero, out_.get(), at.output);
      default:
        return dnn_.cudnnPoolingForward(handle(), pooling_.get(), &kOne, in_.get(), at.input,
                                        &kZero, out_.get(), at.output);
    }
  }

 private:
  [[nodiscard]] cudnnHandle_t handle() const { return static_cast<cudnnHandle_t>(handle_.get()); }
  [[nodiscard]] const float* kept() const { return layer_.residual ? &kOne : &kZero; }
  [[nodiscard]] std::size_t workspace_bytes() const { return setting_.workspace_bytes; }

  [[nodiscard]] cudnnDataType_t type() const {
    if (setting_.element == Element::float32) return CUDNN_DATA_FLOAT;
    return setting_.element == Element::float16 ? CUDNN_DATA_HALF : CUDNN_DATA_BFLOAT16;
  }

  [[nodiscard]] cudnnTensorFormat_t format() const {
    return setting_.layout == Layout::planar ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
  }

  [[nodiscard]] Owned<cudnnTensorDescriptor_t> tensor(int images, const Volume& volume) const {
    return make(dnn_.cudnnCreateTensorDescriptor, dnn_.cudnnDestroyTensorDescriptor,
                dnn_.cudnnSetTensor4dDescriptor, format(), type(), images, volume.channels,
                volume.height, volume.width);
  }

  static cudnnActivationMode_t mode_of(Activation activation) {
    if (activation == Activation::none) return CUDNN_ACTIVATION_IDENTITY;
    return activation == Activation::relu ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_CLIPPED_RELU;
  }

  const Cudnn& dnn_ = Cudnn::get();
  Layer layer_;
  LayerSetting setting_;
  std::shared_ptr<void> handle_;
  void* stream_;
  Owned<cudnnTensorDescriptor_t> in_ = tensor(setting_.batch, layer_.in);
  Owned<cudnnTensorDescriptor_t> out_ = tensor(setting_.batch, layer_.out);
  Owned<cudnnTensorDescriptor_t> channels_ = tensor(1, {layer_.out.channels, 1, 1});
  Owned<cudnnActivationDescriptor_t> activation_ =
      make(dnn_.cudnnCreateActivationDescriptor, dnn_.cudnnDestroyActivationDescriptor,
           dnn_.cudnnSetActivationDescriptor, mode_of(layer_.activation), CUDNN_NOT_PROPAGATE_NAN,
           double{highest_of(Activation::relu6)});
  Owned<cudnnPoolingDescriptor_t> pooling_ =
      make(dnn_.cudnnCreatePoolingDescriptor, dnn_.cudnnDestroyPoolingDescriptor,
           dnn_.cudnnSetPooling2dDescriptor,
           layer_.kind == Kind::max_pool ? CUDNN_POOLING_MAX
                                         : CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING,
           CUDNN_NOT_PROPAGATE_NAN, layer_.window_height(), layer_.window_width(), layer_.padding,
           layer_.padding, layer_.stride, layer_.stride);
  Owned<cudnnLRNDescriptor_t> local_norm_ = make(
      dnn_.cudnnCreateLRNDescriptor, dnn_.cudnnDestroyLRNDescriptor, dnn_.cudnnSetLRNDescriptor,
      unsigned{kLocalNormChannels}, kLocalNormAlpha, kLocalNormBeta, 1.0);
  Owned<cudnnFilterDescriptor_t> filter_;
  Owned<cudnnConvolutionDescriptor_t> convolution_;
};

}  // namespace

std::shared_ptr<void> open_cudnn(void* stream) {
  const Cudnn& dnn = Cudnn::get();
  return make(dnn.cudnnCreate, dnn.cudnnDestroy, dnn.cudnnSetStream,
              static_cast<cudaStream_t>(stream));
}

LayerPlans cudnn_layer_plans(const Layer& layer, const LayerSetting& setting,
                             const LayerOperands& trial, const std::shared_ptr<void>& handle,
                             void* stream) {
  // cuDNN's output has the type of its input.
  if (layer.last && setting.element != Element::float32) return {};
  const bool planar = setting.layout == Layout::planar;
  const auto described = std::make_shared<Described>(
      planar ? layer : staged(layer, setting.element), setting, handle, stream);
  LayerPlans plans;
  const auto offer = [&](const std::function<cudnnStatus_t(const LayerOperands&)>& call) {
    if (call(trial) != CUDNN_STATUS_SUCCESS) return;
    plans.push_back({"cuDNN",
                     [call](const LayerOperands& at) { Cudnn::get().check(call(at), "a layer"); },
                     planar || !layer.has_filter() ? unchanged_weights(layer)
                                                   : weights_by_output(layer, setting.element),
                     described->arithmetic()});
  };
  if (!layer.has_filter()) {
    offer([described](const LayerOperands& at) { return described->pass(at); });
    return plans;
  }
  std::size_t taken = 0;
  for (const cudnnConvolutionFwdAlgo_t algorithm : described->algorithms()) {
    if (described->can_fuse(algorithm))
      offer([=](const LayerOperands& at) { return described->convolve_fused(algorithm, at); });
    offer([=](const LayerOperands& at) { return described->convolve(algorithm, at); });
    if (!plans.empty() && (!setting.tuned || ++taken == kMostAlgorithms)) break;
  }
  return plans;
}

}  // namespace bench::kernels::cuda
