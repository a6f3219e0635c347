#pragma once

#include <cudnn.h>

#include "platform/library.hpp"

namespace bench::platform {

/// The functions of cuDNN that we use, under their own names. Versions 8 and 9 both have them.
class Cudnn {
  Library library_;

 public:
  /// Loads the library on first use. Throws `UnavailableError`.
  static const Cudnn& get();

  /// Throws an error that names `call`, unless `status` is success.
  void check(cudnnStatus_t status, const char* call) const;

  BENCH_LOAD(cudnnActivationForward);
  BENCH_LOAD(cudnnAddTensor);
  BENCH_LOAD(cudnnBatchNormalizationForwardInference);
  BENCH_LOAD(cudnnConvolutionBiasActivationForward);
  BENCH_LOAD(cudnnConvolutionForward);
  BENCH_LOAD(cudnnCreate);
  BENCH_LOAD(cudnnCreateActivationDescriptor);
  BENCH_LOAD(cudnnCreateConvolutionDescriptor);
  BENCH_LOAD(cudnnCreateFilterDescriptor);
  BENCH_LOAD(cudnnCreateLRNDescriptor);
  BENCH_LOAD(cudnnCreatePoolingDescriptor);
  BENCH_LOAD(cudnnCreateTensorDescriptor);
  BENCH_LOAD(cudnnDestroy);
  BENCH_LOAD(cudnnDestroyActivationDescriptor);
  BENCH_LOAD(cudnnDestroyConvolutionDescriptor);
  BENCH_LOAD(cudnnDestroyFilterDescriptor);
  BENCH_LOAD(cudnnDestroyLRNDescriptor);
  BENCH_LOAD(cudnnDestroyPoolingDescriptor);
  BENCH_LOAD(cudnnDestroyTensorDescriptor);
  BENCH_LOAD(cudnnGetConvolutionForwardAlgorithm_v7);
  BENCH_LOAD(cudnnGetConvolutionForwardWorkspaceSize);
  BENCH_LOAD(cudnnGetErrorString);
  BENCH_LOAD(cudnnGetProperty);
  BENCH_LOAD(cudnnLRNCrossChannelForward);
  BENCH_LOAD(cudnnPoolingForward);
  BENCH_LOAD(cudnnSetActivationDescriptor);
  BENCH_LOAD(cudnnSetConvolution2dDescriptor);
  BENCH_LOAD(cudnnSetConvolutionGroupCount);
  BENCH_LOAD(cudnnSetConvolutionMathType);
  BENCH_LOAD(cudnnSetFilter4dDescriptor);
  BENCH_LOAD(cudnnSetLRNDescriptor);
  BENCH_LOAD(cudnnSetPooling2dDescriptor);
  BENCH_LOAD(cudnnSetStream);
  BENCH_LOAD(cudnnSetTensor4dDescriptor);

 private:
  Cudnn();
};

}  // namespace bench::platform
