// Computes c = a * b with cuBLASLt, whose kernels determine the speed. cuBLASLt is column-major, so
// it sees our row-major matrices as their transposes, and we ask it for c' = b' * a'. For bf16,
// each run first rounds both operands into the workspace.
#include <array>
#include <memory>
#include <type_traits>

#include "bench/array.hpp"
#include "kernels/gemm/cuda.hpp"
#include "kernels/gemm/cuda_bf16.hpp"
#include "platform/cuda/attributes.hpp"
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

std::int64_t room_for(const Bf16Copy& copy) {
  return sum({product({copy.rows, copy.stride(), 2}), kAlignmentBytes}) / kAlignmentBytes *
         kAlignmentBytes;
}

bool has_reduced_modes() {
  return platform::cuda_attribute(cudaDevAttrComputeCapabilityMajor) >= 8;
}

cudaDataType type_of(Element element) {
  if (element == Element::float64) return CUDA_R_64F;
  if (element == Element::float32) return CUDA_R_32F;
  return element == Element::float16 ? CUDA_R_16F : CUDA_R_16BF;
}

cublasComputeType_t compute_type_of(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::fp64) return CUBLAS_COMPUTE_64F;
  return arithmetic == Arithmetic::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

// How the matrices that cuBLASLt sees are stored.
struct Storage {
  Element operands;
  Element result;
  std::int64_t row_multiple = 1;  // The operands' rows are padded to this many values.
};

class Product {
 public:
  Product(const Gemm& gemm, Storage storage, Arithmetic arithmetic, void* workspace, void* stream)
      : storage_(storage),
        alignment_bytes_(gemm.aligned ? 16 : sizeof(float)),
        workspace_(workspace),
        stream_(stream),
        handle_(make(lt_.cublasLtCreate, lt_.cublasLtDestroy)),
        operation_(make(lt_.cublasLtMatmulDescCreate, lt_.cublasLtMatmulDescDestroy,
                        compute_type_of(arithmetic), has_doubles() ? CUDA_R_64F : CUDA_R_32F)),
        a_layout_(operand_layout(gemm.transposed_a ? gemm.k : gemm.m, gemm.lda())),
        b_layout_(operand_layout(gemm.transposed_b ? gemm.n : gemm.k, gemm.ldb())),
        c_layout_(layout(storage.result, gemm.m, gemm.n, gemm.n)) {
    set_transposed(CUBLASLT_MATMUL_DESC_TRANSA, gemm.transposed_b);
    set_transposed(CUBLASLT_MATMUL_DESC_TRANSB, gemm.transposed_a);
  }

  [[nodiscard]] std::vector<cublasLtMatmulAlgo_t> algorithms() const {
    const auto preference =
        make(lt_.cublasLtMatmulPreferenceCreate, lt_.cublasLtMatmulPreferenceDestroy);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, const auto& value) {
      lt_.check(lt_.cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value,
                                                         sizeof(value)),
                "cublasLtMatmulPreferenceSetAttribute");
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kLibraryBytes);
    for (const auto matrix :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
      prefer(matrix, alignment_bytes_);
    }
    // Partial sums that were rounded to a 16-bit type would lose accuracy.
    if (bytes_of(storage_.result) == 2) {
      prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
             std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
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

  void run(const cublasLtMatmulAlgo_t& algorithm, const void* a, const void* b, void* c) const {
    const auto multiply = [&](auto one) {
      const decltype(one) zero = 0;
      return lt_.cublasLtMatmul(handle_.get(), operation_.get(), &one, b, b_layout_.get(), a,
                                a_layout_.get(), &zero, c, c_layout_.get(), c, c_layout_.get(),
                                &algorithm, workspace_, kLibraryBytes,
                                static_cast<cudaStream_t>(stream_));
    };
    lt_.check(has_doubles() ? multiply(1.0) : multiply(1.0F), "cublasLtMatmul");
  }

 private:
  [[nodiscard]] bool has_doubles() const { return storage_.result == Element::float64; }

  [[nodiscard]] Owned<cublasLtMatrixLayout_t> layout(Element element, std::int64_t rows,
                                                     std::int64_t columns,
                                                     std::int64_t stride) const {
    return make(lt_.cublasLtMatrixLayoutCreate, lt_.cublasLtMatrixLayoutDestroy, type_of(element),
                static_cast<std::uint64_t>(columns), static_cast<std::uint64_t>(rows), stride);
  }

  [[nodiscard]] Owned<cublasLtMatrixLayout_t> operand_layout(std::int64_t rows,
                                                             std::int64_t columns) const {
    return layout(storage_.operands, rows, columns, round_up(columns, storage_.row_multiple));
  }

  void set_transposed(cublasLtMatmulDescAttributes_t operand, bool transposed) const {
    const cublasOperation_t value = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    lt_.check(lt_.cublasLtMatmulDescSetAttribute(operation_.get(), operand, &value, sizeof(value)),
              "cublasLtMatmulDescSetAttribute");
  }

  const CublasLt& lt_ = CublasLt::get();
  Storage storage_;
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
  return sum({kLibraryBytes, room_for(copy_of_a(gemm)), room_for(copy_of_b(gemm))});
}

GemmPlans cublas_gemm_plans(const Gemm& gemm, Arithmetic allowed, void* workspace, void* stream,
                            Rounding rounding) {
  const Arithmetic used =
      has_reduced_modes() && allowed != Arithmetic::split ? allowed : Arithmetic::fp32;
  const bool rounds = used == Arithmetic::bf16;
  const Storage storage = rounds ? Storage{Element::bfloat16, Element::float32, kBf16RowMultiple}
                                 : Storage{Element::float32, Element::float32};
  std::byte* rounded_a = static_cast<std::byte*>(workspace) + kLibraryBytes;
  std::byte* rounded_b = rounds ? rounded_a + room_for(copy_of_a(gemm)) : nullptr;
  const auto round = [=](const Gemm& at) {
    round_to_bf16(copy_of_a(at, rounded_a), copy_of_b(at, rounded_b), stream);
  };
  if (rounds && rounding == Rounding::once) round(gemm);

  const auto product = std::make_shared<Product>(gemm, storage, used, workspace, stream);
  GemmPlans plans;
  for (const cublasLtMatmulAlgo_t& algorithm : product->algorithms()) {
    plans.push_back({"cuBLASLt " + std::to_string(plans.size()), used, [=](const Gemm& at) {
                       if (!rounds) return product->run(algorithm, at.a, at.b, at.c);
                       if (rounding == Rounding::each_run) round(at);
                       product->run(algorithm, rounded_a, rounded_b, at.c);
                     }});
  }
  if (plans.empty()) throw std::runtime_error("cuBLAS has no algorithm for this shape");
  return plans;
}

TypedPlans cublas_gemm_plans(const TypedGemm& product, void* workspace, void* stream) {
  const Element element = product.element;
  if (element == Element::bfloat16 && !has_reduced_modes()) return {};
  const auto described = std::make_shared<Product>(product.shape, Storage{element, element},
                                                   arithmetic_of(element), workspace, stream);
  TypedPlans plans;
  for (const cublasLtMatmulAlgo_t& algorithm : described->algorithms()) {
    plans.push_back({"cuBLASLt " + std::to_string(plans.size()), arithmetic_of(element),
                     [=] { described->run(algorithm, product.a, product.b, product.c); }});
  }
  return plans;
}

}  // namespace bench::kernels::cuda
