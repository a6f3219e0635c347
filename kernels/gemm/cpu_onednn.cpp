// Computes c = a * b on row-major matrices (see gemm.hpp) with oneDNN's matmul primitive, whose
// kernel determines the speed. For bf16, each run first rounds both operands into copies that have
// the same layout.
#include "kernels/common/cpu_onednn.hpp"
#include "kernels/gemm/cpu.hpp"

namespace bench::kernels::cpu {
namespace {

using dnnl::memory;
using Type = memory::data_type;

memory::desc matrix(std::int64_t rows, std::int64_t columns, Type type, bool transposed) {
  return {{rows, columns}, type, transposed ? memory::format_tag::ba : memory::format_tag::ab};
}

// An operand and the copy of it that is multiplied. For float32 the two are the same memory.
class Operand {
 public:
  Operand(const float* data, memory::dims dims, bool transposed, Type type,
          const dnnl::engine& engine)
      : given_(matrix(dims[0], dims[1], Type::f32, transposed), engine, const_cast<float*>(data)),
        used_(given_) {
    if (type == Type::f32) return;
    used_ = memory(matrix(dims[0], dims[1], type, transposed), engine);
    round_ = dnnl::reorder(given_, used_);
  }

  [[nodiscard]] memory::desc desc() const { return used_.get_desc(); }

  memory get(const float* data, const dnnl::stream& stream) {
    given_.set_data_handle(const_cast<float*>(data));
    if (round_) round_.execute(stream, given_, used_);
    return used_;
  }

 private:
  memory given_;
  memory used_;
  dnnl::reorder round_;
};

}  // namespace

// Without these instructions oneDNN would emulate bf16, more slowly than float32.
bool has_bf16() { return onednn::cpu_has(dnnl::cpu_isa::avx512_core_bf16); }

GemmPlans onednn_gemm_plans(const Gemm& gemm, Arithmetic allowed) {
  const bool bf16 = allowed == Arithmetic::bf16 && has_bf16();
  // oneDNN accumulates float32 in long chains, whose rounding error exceeds the tolerance when the
  // operands all have one sign. Our packed kernel keeps its sums short, so it takes the larger k.
  constexpr std::int64_t kLongestAccurate = 8192;
  if (allowed <= Arithmetic::split && gemm.k > kLongestAccurate) return {};
  const Type type = bf16 ? Type::bf16 : Type::f32;
  const dnnl::engine& engine = onednn::engine();
  Operand a(gemm.a, {gemm.m, gemm.k}, gemm.transposed_a, type, engine);
  Operand b(gemm.b, {gemm.k, gemm.n}, gemm.transposed_b, type, engine);
  const memory c(matrix(gemm.m, gemm.n, Type::f32, false), engine, gemm.c);
  const auto chosen = onednn::choose<dnnl::matmul>({}, a.desc(), b.desc(), c.get_desc());
  if (!chosen) return {};

  auto run = [a, b, c, multiply = dnnl::matmul(chosen),
              stream = dnnl::stream(engine)](const Gemm& at) mutable {
    c.set_data_handle(at.c);
    onednn::execute(multiply, stream,
                    {{DNNL_ARG_SRC, a.get(at.a, stream)},
                     {DNNL_ARG_WEIGHTS, b.get(at.b, stream)},
                     {DNNL_ARG_DST, c}});
  };
  return {{std::string("oneDNN ") + chosen.impl_info_str(),
           bf16 ? Arithmetic::bf16 : Arithmetic::fp32, run}};
}

TypedPlans onednn_gemm_plans(const TypedGemm& product) {
  if (product.element != Element::bfloat16 || !has_bf16()) return {};
  const Gemm& shape = product.shape;
  const dnnl::engine& engine = onednn::engine();
  const memory a(matrix(shape.m, shape.k, Type::bf16, shape.transposed_a), engine,
                 const_cast<void*>(product.a));
  const memory b(matrix(shape.k, shape.n, Type::bf16, shape.transposed_b), engine,
                 const_cast<void*>(product.b));
  const memory c(matrix(shape.m, shape.n, Type::bf16, false), engine, product.c);
  const auto chosen = onednn::choose<dnnl::matmul>({}, a.get_desc(), b.get_desc(), c.get_desc());
  if (!chosen) return {};
  auto run = [a, b, c, multiply = dnnl::matmul(chosen), stream = dnnl::stream(engine)]() mutable {
    onednn::execute(multiply, stream,
                    {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}});
  };
  return {{std::string("oneDNN ") + chosen.impl_info_str(), Arithmetic::bf16, run}};
}

}  // namespace bench::kernels::cpu
