#include "workloads/matmul/matmul.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/common/integer.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "model/dtype.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"
#include "workloads/matmul/reference.hpp"
#include "workloads/matmul/rounding.hpp"
#include "workloads/typed_gemm_choice.hpp"

namespace bench::workloads {
namespace {

using kernels::Arithmetic;
using kernels::Gemm;

Gemm shape_of(const Params& params) {
  const std::string& transpose = params.text("transpose");
  return {nullptr,
          nullptr,
          nullptr,
          params.integer("m"),
          params.integer("n"),
          params.integer("k"),
          transpose[0] == 't',
          transpose[1] == 't'};
}

// The element types, in the order of `kernels::Element`.
constexpr std::array kMatrixTypes{DType::float32, DType::float64, DType::float16, DType::bfloat16};

DType dtype_of(const Params& params) {
  return params.is_null("dtype") ? DType::float32 : from_name<DType>(params.text("dtype"));
}

kernels::Element element_of(const Params& params) {
  return static_cast<kernels::Element>(std::ranges::find(kMatrixTypes, dtype_of(params)) -
                                       kMatrixTypes.begin());
}

Arithmetic least_arithmetic(const Params& params) {
  return params.is_null("precision") ? arithmetic_of(element_of(params)) : precision_of(params);
}

// That of float64 is as many units in the last place as that of float32.
double tolerance(const Params& params) {
  switch (least_arithmetic(params)) {
    case Arithmetic::bf16: return 1e-2;
    case Arithmetic::fp16:
    case Arithmetic::tf32: return 1e-3;
    case Arithmetic::fp64: return 2e-14;
    default: return 1e-5;
  }
}

const void* operand(Context& context, const char* name, bool stored_transposed) {
  return visit_dtype(context.host(name).dtype(), [&]<class T>(T) -> const void* {
    return stored_transposed ? context.store<T>(transposed(context.host(name)))
                             : context.input<T>(name);
  });
}

kernels::TypedPlan plan_for(const Case& task, const kernels::TypedGemm& product, Context& context) {
  if (task.impl == Impl::baseline) {
    return {"tiled", std::min(arithmetic_of(product.element), Arithmetic::fp32),
            [task, product, stream = context.stream()] {
              if constexpr (platform::kHasCuda) {
                if (task.device == DeviceKind::cuda)
                  return kernels::cuda::gemm_baseline(product, stream);
              }
              kernels::cpu::gemm_baseline(product, task.threads);
            }};
  }
  if (product.element != kernels::Element::float32)
    return choose_typed_gemm(task, product, context);
  Gemm gemm = product.shape;
  gemm.a = static_cast<const float*>(product.a);
  gemm.b = static_cast<const float*>(product.b);
  gemm.c = static_cast<float*>(product.c);
  const kernels::GemmPlan best = choose_gemms(task, {gemm}, context).front();
  return {best.name, best.arithmetic, [run = best.run, gemm] { run(gemm); }};
}

std::int64_t plan_scratch_bytes(const Case& task) {
  if (task.impl != Impl::tuned || task.is_outside) return 0;
  const kernels::TypedGemm product{element_of(task.params), shape_of(task.params)};
  return product.element == kernels::Element::float32 ? gemm_scratch_bytes(task, {product.shape})
                                                      : typed_gemm_scratch_bytes(task, product);
}

}  // namespace

Description Matmul::describe() const {
  const Parameter size =
      Parameter::extent("size", "Sets each of --m, --n and --k that is not given")
          .defaults_to(1024)
          .shorthand_for({"m", "n", "k"});
  // Without a default, a case that does not ask for a type has none in its name.
  Parameter dtype =
      Parameter::choice("dtype", "How a, b and c are stored (float32 by default)", {}).as_variant();
  for (const DType type : kMatrixTypes) dtype.choices.emplace_back(name_of(type));
  return complete("matmul", "Dense matrix product: c = a * b",
                  {
                      size,
                      Parameter::extent("m", "Rows of a and c"),
                      Parameter::extent("n", "Columns of b and c"),
                      Parameter::extent("k", "Columns of a and rows of b"),
                      Parameter::choice("transpose", "Which of a and b are stored transposed",
                                        {"nn", "nt", "tn", "tt"})
                          .as_variant(),
                      precision_parameter({Arithmetic::fp32, Arithmetic::split, Arithmetic::tf32,
                                           Arithmetic::bf16}),
                      dtype,
                  });
}

void Matmul::adopt(const InputShapes& file, Params& params) const {
  const Shape a = file.shape("a", 2);
  params.set("m", a[0]);
  params.set("k", a[1]);
  params.set("n", file.shape("b", 2)[1]);
}

void Matmul::resolve(Params& params) const {
  if (dtype_of(params) != DType::float32) params.set("precision", {});
}

Problem Matmul::problem(const Case& task) const {
  const Gemm gemm = shape_of(task.params);
  const bool reference = task.impl == Impl::reference;
  const DType dtype = dtype_of(task.params);
  const Shape a{gemm.m, gemm.k};
  const Shape b{gemm.k, gemm.n};
  const Shape c{gemm.m, gemm.n};
  const bool derive_a = gemm.transposed_a && !reference;
  const bool derive_b = gemm.transposed_b && !reference;

  Problem problem;
  problem.arrays = {{"a", dtype, a, derive_a ? Role::source : Role::input},
                    {"b", dtype, b, derive_b ? Role::source : Role::input},
                    {"c", reference ? DType::float64 : dtype, c, Role::output}};
  problem.work.flops = 2 * static_cast<double>(product(c)) * static_cast<double>(gemm.k);
  problem.work.bytes =
      static_cast<double>(byte_count(dtype, {sum({product(a), product(b), product(c)})}));
  problem.tolerance = tolerance(task.params);

  const std::int64_t derived_bytes =
      sum({derive_a ? byte_count(dtype, a) : 0, derive_b ? byte_count(dtype, b) : 0});
  const std::int64_t reference_bytes = gpu_reference_bytes(task.device, gemm, dtype);
  problem.scratch_bytes = sum({derived_bytes, reference_bytes, plan_scratch_bytes(task)});
  // The probe has each stored operand and its source. Beside a GPU, the host has a copy too.
  const std::int64_t copies = task.device == DeviceKind::cpu ? 2 : 3;
  const bool is_widened = bytes_of(element_of(task.params)) == 2;
  problem.host_scratch_bytes =
      sum({product({derived_bytes, copies}), reference_bytes,
           is_widened ? byte_count(DType::float32, {gemm.m + gemm.n, gemm.k}) : 0});
  return problem;
}

// Signed operands make the sharpest check. But a result of just a few elements can then cancel to
// nearly nothing by chance, and so fail a right kernel on its relative error.
void Matmul::generate(const Case& task, const std::string& /*name*/, const Random& random,
                      Array& array) const {
  const bool few = task.params.integer("m") * task.params.integer("n") < 4;
  random.fill(array, few ? 0 : -1, 1);
}

Kernel Matmul::prepare(const Case& task, Context& context) const {
  if (task.impl == Impl::reference) {
    context.metric("arithmetic", "fp64");
    return [&a = context.host("a"), &b = context.host("b"),
            c = context.output<double>("c")](Call&) { multiply_accurately(a, b, c); };
  }
  kernels::TypedGemm product{element_of(task.params), shape_of(task.params)};
  product.a = operand(context, "a", product.shape.transposed_a);
  product.b = operand(context, "b", product.shape.transposed_b);
  product.c = visit_dtype(dtype_of(task.params),
                          [&]<class T>(T) -> void* { return context.output<T>("c"); });

  const kernels::TypedPlan best = plan_for(task, product, context);
  context.metric("arithmetic", name_of(best.arithmetic));
  context.metric("algorithm", best.name);
  return [run = best.run](Call&) { run(); };
}

// A transposed operand keeps its logical shape, and its strides say how it is stored.
Kernel Matmul::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  const Problem declared = problem(task);
  ArrayViews stored;
  for (const ArraySpec& array : declared.arrays) {
    if (array.role != Role::source) continue;
    const void* data = operand(context, array.name.c_str(), true);
    stored.push_back(
        {array.name, array.dtype, array.shape, Role::input, data, {1, array.shape[0]}});
  }
  return bind_each_run(declared, task.params, context, code, stored);
}

void Matmul::verify(const Case& task, Verifier& verifier) const {
  verify_product(task.device, verifier);
}

bool Matmul::estimate_rounding(const Case& task, RoundingErrors& errors) const {
  // Operands of another type are multiplied as they are.
  const bool is_float32 = dtype_of(task.params) == DType::float32;
  estimate_product_rounding(is_float32 ? precision_of(task.params) : Arithmetic::fp32, errors);
  return true;
}

// The generated values all have much the same exponent, which would hide a kernel that scales its
// operands wrongly or narrows their range. Here each stretch of k has its own exponent in a, and
// the opposite one in b, so that all of them count alike in c.
std::vector<Probe> Matmul::probes(const Case& task) const {
  constexpr std::int64_t kStretch = 256;
  const Random exponents(task.seed, "exponents");
  const Gemm gemm = shape_of(task.params);
  const bool is_narrow = dtype_of(task.params) == DType::float16;
  std::vector<float> scales(kernels::ceil_div(gemm.k, kStretch));
  for (std::int64_t i = 0; i < std::ssize(scales); ++i) {
    const auto size =
        static_cast<int>(is_narrow ? 2 + exponents.bits(i) % 4 : 10 + exponents.bits(i) % 16);
    scales[i] = std::ldexp(1.0F, i % 2 == 0 ? -size : size);
  }
  std::vector<Probe> probes(1);
  probes[0] = {"mixed scales", tolerance(task.params), {}};
  for (const ArraySpec& spec : problem(task).arrays) {
    if (!spec.is_given()) continue;
    Array array(spec.dtype, spec.shape);
    generate(task, spec.name, Random(task.seed, "mixed scales of " + spec.name), array);
    const bool is_left = spec.name == "a";
    visit_dtype(spec.dtype, [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T> || kIsHalfFloat<T>) {
        T* values = array.data<T>();
#pragma omp parallel for if (array.size() > 1 << 16)
        for (std::int64_t i = 0; i < array.size(); ++i)
          values[i] *= is_left ? scales[i % gemm.k / kStretch] : 1 / scales[i / gemm.n / kStretch];
      }
    });
    if (spec.role == Role::source) probes[0].stored.push_back(transposed(array));
    probes[0].inputs.emplace(spec.name, std::move(array));
  }
  return probes;
}

std::vector<Summary> Matmul::summarise(const std::vector<Finding>& findings) const {
  return other_arithmetic(findings, least_arithmetic);
}

}  // namespace bench::workloads
