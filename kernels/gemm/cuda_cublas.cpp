// Computes c = a * b with cuBLASLt, whose kernels determine the speed. cuBLASLt is column-major, so
// it sees our row-major matrices as their transposes, and we ask it for c' = b' * a'. For bf16,
// each run first rounds both operands into the workspace.
#include <array>
#include <memory>
#include <type_traits>

#include "bench/array.hpp"
#include "kernels/gemm/cuda.hpp"
#include "kernels/gemm/cuda_bf16.hpp"
#include "platform/cuda/check.hpp"
#include "platform/cuda/cublas.hpp"

namespace bench::kernels::cuda {
namespace {

using platform::CublasLt;

constexpr std::size_t kLibraryBytes = 32 << 20;  // What NVIDIA recommends for Hopper.
constexpr std::int64_t kAlignmentBytes = 256;
constexpr int kMostAlgorithms = 8;

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class... Parameters, class... Arguments>
Owned<Handle> make(cublasStatus_t (*create)(Handle*, Parameters...),
                   cublasStatus_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  CublasLt::get().check(create(&handle, arguments...), "the creation of a descriptor");
  return {handle, destroy};
}

Bf16Copy copy_of_a(const Gemm& gemm, void* to = nullptr) {
  return {gemm.a, to, gemm.transposed_a ? gemm.k : gemm.m, gemm.lda()};
}

Bf16Copy copy_of_b(const Gemm& gemm, void* to = nullptr) {
  return {gemm.b, to, gemm.transposed_b ? gemm.n : gemm.k, gemm.ldb()};
}

std::int64_t bytes_of(const Bf16Copy& copy) {
  return sum({product({copy.rows, copy.stride(), 2}), kAlignmentBytes}) / kAlignmentBytes *
         kAlignmentBytes;
}

class Product {
 public:
  Product(const Gemm& gemm, Arithmetic arithmetic, void* workspace, void* stream, Rounding rounding)
      : bf16_(arithmetic == Arithmetic::bf16),
        rounding_(rounding),
        a_(copy_of_a(gemm)),
        b_(copy_of_b(gemm)),
        alignment_bytes_(gemm.aligned ? 16 : sizeof(float)),
        workspace_(workspace),
        stream_(stream),
        handle_(make(lt_.cublasLtCreate, lt_.cublasLtDestroy)),
        operation_(
            make(lt_.cublasLtMatmulDescCreate, lt_.cublasLtMatmulDescDestroy,
                 arithmetic == Arithmetic::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                 CUDA_R_32F)),
        a_layout_(operand_layout(a_)),
        b_layout_(operand_layout(b_)),
        c_layout_(layout(CUDA_R_32F, gemm.m, gemm.n, gemm.n)) {
    set_transposed(CUBLASLT_MATMUL_DESC_TRANSA, gemm.transposed_b);
    set_transposed(CUBLASLT_MATMUL_DESC_TRANSB, gemm.transposed_a);
    if (bf16_) {
      a_.to = static_cast<std::byte*>(workspace) + kLibraryBytes;
      b_.to = static_cast<std::byte*>(a_.to) + bytes_of(a_);
      if (rounding == Rounding::once) round_to_bf16(a_, b_, stream_);
    }
  }

  [[nodiscard]] std::vector<cublasLtMatmulAlgo_t> algorithms() const {
    const auto preference =
        make(lt_.cublasLtMatmulPreferenceCreate, lt_.cublasLtMatmulPreferenceDestroy);
    lt_.check(lt_.cublasLtMatmulPreferenceSetAttribute(preference.get(),
                                                       CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                       &kLibraryBytes, sizeof(kLibraryBytes)),
              "cublasLtMatmulPreferenceSetAttribute");
    for (const auto matrix :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
      lt_.check(lt_.cublasLtMatmulPreferenceSetAttribute(
                    preference.get(), matrix, &alignment_bytes_, sizeof(alignment_bytes_)),
                "cublasLtMatmulPreferenceSetAttribute");
    }
    std::array<cublasLtMatmulHeuristicResult_t, kMostAlgorithms> proposals{};
    int count = 0;
    lt_.check(lt_.cublasLtMatmulAlgoGetHeuristic(handle_.get(), operation_.get(), b_layout_.get(),
                                                 a_layout_.get(), c_layout_.get(), c_layout_.get(),
                                                 preference.get(), kMostAlgorithms,
                                                 proposals.data(), &count),
              "cublasLtMatmulAlgoGetHeuristic");
    std::vector<cublasLtMatmulAlgo_t> found;
    for (int i = 0; i < count; ++i) {
      if (proposals[i].state == CUBLAS_STATUS_SUCCESS) found.push_back(proposals[i].algo);
    }
    return found;
  }

  void run(const cublasLtMatmulAlgo_t& algorithm, const Gemm& at) const {
    const float one = 1;
    const float zero = 0;
    const Bf16Copy a = copy_of_a(at, a_.to);
    const Bf16Copy b = copy_of_b(at, b_.to);
    if (bf16_ && rounding_ == Rounding::each_run) round_to_bf16(a, b, stream_);
    lt_.check(lt_.cublasLtMatmul(handle_.get(), operation_.get(), &one, data(b), b_layout_.get(),
                                 data(a), a_layout_.get(), &zero, at.c, c_layout_.get(), at.c,
                                 c_layout_.get(), &algorithm, workspace_, kLibraryBytes,
                                 static_cast<cudaStream_t>(stream_)),
              "cublasLtMatmul");
  }

 private:
  [[nodiscard]] const void* data(const Bf16Copy& operand) const {
    return bf16_ ? operand.to : static_cast<const void*>(operand.from);
  }

  [[nodiscard]] Owned<cublasLtMatrixLayout_t> layout(cudaDataType type, std::int64_t rows,
                                                     std::int64_t columns,
                                                     std::int64_t stride) const {
    return make(lt_.cublasLtMatrixLayoutCreate, lt_.cublasLtMatrixLayoutDestroy, type,
                static_cast<std::uint64_t>(columns), static_cast<std::uint64_t>(rows), stride);
  }

  [[nodiscard]] Owned<cublasLtMatrixLayout_t> operand_layout(const Bf16Copy& operand) const {
    return layout(bf16_ ? CUDA_R_16BF : CUDA_R_32F, operand.rows, operand.columns,
                  bf16_ ? operand.stride() : operand.columns);
  }

  void set_transposed(cublasLtMatmulDescAttributes_t operand, bool transposed) const {
    const cublasOperation_t value = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    lt_.check(lt_.cublasLtMatmulDescSetAttribute(operation_.get(), operand, &value, sizeof(value)),
              "cublasLtMatmulDescSetAttribute");
  }

  const CublasLt& lt_ = CublasLt::get();
  bool bf16_;
  Rounding rounding_;
  Bf16Copy a_;
  Bf16Copy b_;
  std::uint32_t alignment_bytes_;
  void* workspace_;
  void* stream_;
  Owned<cublasLtHandle_t> handle_;
  Owned<cublasLtMatmulDesc_t> operation_;
  Owned<cublasLtMatrixLayout_t> a_layout_;
  Owned<cublasLtMatrixLayout_t> b_layout_;
  Owned<cublasLtMatrixLayout_t> c_layout_;
};

}  // namespace

std::int64_t cublas_workspace_bytes(const Gemm& gemm, Arithmetic allowed) {
  if (allowed != Arithmetic::bf16) return kLibraryBytes;
  return sum({kLibraryBytes, bytes_of(copy_of_a(gemm)), bytes_of(copy_of_b(gemm))});
}

GemmPlans cublas_gemm_plans(const Gemm& gemm, Arithmetic allowed, void* workspace, void* stream,
                            Rounding rounding) {
  const bool has_modes = platform::cuda_attribute(cudaDevAttrComputeCapabilityMajor) >= 8;
  const Arithmetic used = has_modes && allowed != Arithmetic::split ? allowed : Arithmetic::fp32;
  const auto product = std::make_shared<Product>(gemm, used, workspace, stream, rounding);
  GemmPlans plans;
  for (const cublasLtMatmulAlgo_t& algorithm : product->algorithms()) {
    plans.push_back({"cuBLASLt " + std::to_string(plans.size()), used,
                     [product, algorithm](const Gemm& at) { product->run(algorithm, at); }});
  }
  if (plans.empty()) throw std::runtime_error("cuBLAS has no algorithm for this shape");
  return plans;
}

}  // namespace bench::kernels::cuda
