#pragma once

#include <cublasLt.h>

#include "platform/library.hpp"

namespace bench::platform {

/// The functions of cuBLASLt that we use, under their own names.
class CublasLt {
  Library library_;

 public:
  /// Loads the library on first use. Throws `UnavailableError`.
  static const CublasLt& get();

  /// Throws an error that names `call`, unless `status` is success.
  void check(cublasStatus_t status, const char* call) const;

  BENCH_LOAD(cublasLtCreate);
  BENCH_LOAD(cublasLtDestroy);
  BENCH_LOAD(cublasLtGetStatusString);
  BENCH_LOAD(cublasLtGetVersion);
  BENCH_LOAD(cublasLtMatmul);
  BENCH_LOAD(cublasLtMatmulAlgoCapGetAttribute);
  BENCH_LOAD(cublasLtMatmulAlgoGetHeuristic);
  BENCH_LOAD(cublasLtMatmulDescCreate);
  BENCH_LOAD(cublasLtMatmulDescDestroy);
  BENCH_LOAD(cublasLtMatmulDescSetAttribute);
  BENCH_LOAD(cublasLtMatmulPreferenceCreate);
  BENCH_LOAD(cublasLtMatmulPreferenceDestroy);
  BENCH_LOAD(cublasLtMatmulPreferenceSetAttribute);
  BENCH_LOAD(cublasLtMatrixLayoutCreate);
  BENCH_LOAD(cublasLtMatrixLayoutDestroy);

 private:
  CublasLt();
};

}  // namespace bench::platform
