// c = a * b through oneDNN's matmul primitive, in versions 2.6 and 3.x. For bf16, each run first
// rounds both operands into copies of the same layout.
#include <omp.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "kernels/cpu/gemm.hpp"
#include "kernels/cpu/parallel.hpp"

namespace bench::kernels::cpu {
namespace {

using dnnl::memory;
using Type = memory::data_type;

memory::desc matrix(std::int64_t rows, std::int64_t columns, Type type, bool transposed) {
  return {{rows, columns}, type, transposed ? memory::format_tag::ba : memory::format_tag::ab};
}

// An operand, and the copy that is multiplied: the same memory unless the type differs.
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
bool has_bf16() {
  const auto isa = static_cast<unsigned>(dnnl::get_effective_cpu_isa());
  const auto needed = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (isa & needed) == needed;
}

GemmPlans onednn_gemm_plans(const Gemm& gemm, Arithmetic allowed) {
  const bool bf16 = allowed == Arithmetic::bf16 && has_bf16();
  // Its float32 sums are long chains, which lose the tolerance on operands of one sign. Ours are
  // not.
  constexpr std::int64_t kLongestAccurate = 8192;
  if (allowed <= Arithmetic::split && gemm.k > kLongestAccurate) return {};
  const Type type = bf16 ? Type::bf16 : Type::f32;
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  Operand a(gemm.a, {gemm.m, gemm.k}, gemm.transposed_a, type, engine);
  Operand b(gemm.b, {gemm.k, gemm.n}, gemm.transposed_b, type, engine);
  const memory c(matrix(gemm.m, gemm.n, Type::f32, false), engine, gemm.c);
#if DNNL_VERSION_MAJOR >= 3
  const dnnl::matmul::primitive_desc chosen(engine, a.desc(), b.desc(), c.get_desc());
#else
  const dnnl::matmul::primitive_desc chosen({a.desc(), b.desc(), c.get_desc()}, engine);
#endif
  const std::string implementation = chosen.impl_info_str();
  if (implementation.starts_with("ref")) return {};  // Hundreds of times slower than any other.

  auto run = [engine, a, b, c, multiply = dnnl::matmul(chosen),
              stream = dnnl::stream(engine)](const Gemm& at) mutable {
    team_for(omp_get_max_threads());  // So that our own regions keep the threads of oneDNN's.
    c.set_data_handle(at.c);
    multiply.execute(stream, {{DNNL_ARG_SRC, a.get(at.a, stream)},
                              {DNNL_ARG_WEIGHTS, b.get(at.b, stream)},
                              {DNNL_ARG_DST, c}});
    stream.wait();
  };
  return {{"oneDNN " + implementation, bf16 ? Arithmetic::bf16 : Arithmetic::fp32, run}};
}

}  // namespace bench::kernels::cpu
