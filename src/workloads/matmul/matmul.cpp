#include "workloads/matmul/matmul.hpp"

#include <cmath>

#include "kernels/common/integer.hpp"
#include "kernels/gemm/cpu.hpp"
#include "kernels/gemm/cuda.hpp"
#include "platform/cuda/cuda.hpp"
#include "workloads/common.hpp"
#include "workloads/gemm_choice.hpp"
#include "workloads/matmul/reference.hpp"
#include "workloads/matmul/rounding.hpp"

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

double tolerance(const Params& params) {
  switch (precision_of(params)) {
    case Arithmetic::bf16: return 1e-2;
    case Arithmetic::tf32: return 1e-3;
    default: return 1e-5;
  }
}

const float* operand(Context& context, const char* name, bool stored_transposed) {
  if (!stored_transposed) return context.input<float>(name);
  return context.store<float>(transposed(context.host(name)));
}

kernels::GemmPlan baseline_plan(const Case& task, Context& context) {
  return {"tiled", Arithmetic::fp32, [task, stream = context.stream()](const Gemm& gemm) {
            if constexpr (platform::kHasCuda) {
              if (task.device == DeviceKind::cuda)
                return kernels::cuda::gemm_baseline(gemm, stream);
            }
            kernels::cpu::gemm_baseline(gemm, task.threads);
          }};
}

}  // namespace

Description Matmul::describe() const {
  const Parameter size =
      Parameter::extent("size", "Sets each of --m, --n and --k that is not given")
          .defaults_to(1024)
          .shorthand_for({"m", "n", "k"});
  return complete("matmul", "Dense matrix product: c = a * b",
                  {
                      size,
                      Parameter::extent("m", "Rows of a and c"),
                      Parameter::extent("n", "Columns of b and c"),
                      Parameter::extent("k", "Columns of a and rows of b"),
                      Parameter::choice("transpose", "Which of a and b are stored transposed",
                                        {"nn", "nt", "tn", "tt"})
                          .as_variant(),
                      precision_parameter(Arithmetic::bf16),
                  });
}

void Matmul::adopt(const InputShapes& file, Params& params) const {
  const Shape a = file.shape("a", 2);
  params.set("m", a[0]);
  params.set("k", a[1]);
  params.set("n", file.shape("b", 2)[1]);
}

Problem Matmul::problem(const Case& task) const {
  const Gemm gemm = shape_of(task.params);
  const bool reference = task.impl == Impl::reference;
  const Shape a{gemm.m, gemm.k};
  const Shape b{gemm.k, gemm.n};
  const Shape c{gemm.m, gemm.n};
  const bool derive_a = gemm.transposed_a && !reference;
  const bool derive_b = gemm.transposed_b && !reference;

  Problem problem;
  problem.arrays = {{"a", DType::float32, a, derive_a ? Role::source : Role::input},
                    {"b", DType::float32, b, derive_b ? Role::source : Role::input},
                    {"c", reference ? DType::float64 : DType::float32, c, Role::output}};
  problem.work.flops = 2 * static_cast<double>(product(c)) * static_cast<double>(gemm.k);
  problem.work.bytes =
      sizeof(float) * static_cast<double>(sum({product(a), product(b), product(c)}));
  problem.tolerance = tolerance(task.params);

  const std::int64_t derived_bytes = sum(
      {derive_a ? byte_count(DType::float32, a) : 0, derive_b ? byte_count(DType::float32, b) : 0});
  const std::int64_t reference_bytes = gpu_reference_bytes(task.device, gemm);
  const bool is_tuned = task.impl == Impl::tuned && !task.is_outside;
  problem.scratch_bytes =
      sum({derived_bytes, reference_bytes, is_tuned ? gemm_scratch_bytes(task, {gemm}) : 0});
  // The probe has each stored operand and its source. Beside a GPU, the host has a copy too.
  const std::int64_t copies = task.device == DeviceKind::cpu ? 2 : 3;
  problem.host_scratch_bytes = sum({product({derived_bytes, copies}), reference_bytes});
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
            c = context.output<double>("c")](Call&) { multiply_in_float64(a, b, c); };
  }
  Gemm gemm = shape_of(task.params);
  gemm.a = operand(context, "a", gemm.transposed_a);
  gemm.b = operand(context, "b", gemm.transposed_b);
  gemm.c = context.output<float>("c");

  const kernels::GemmPlan best = task.impl == Impl::baseline
                                     ? baseline_plan(task, context)
                                     : choose_gemms(task, {gemm}, context).front();
  context.metric("arithmetic", name_of(best.arithmetic));
  context.metric("algorithm", best.name);
  return [run = best.run, gemm](Call&) { run(gemm); };
}

// A transposed operand keeps its logical shape, and its strides say how it is stored.
Kernel Matmul::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  const Problem declared = problem(task);
  ArrayViews stored;
  for (const ArraySpec& array : declared.arrays) {
    if (array.role != Role::source) continue;
    const float* data = operand(context, array.name.c_str(), true);
    stored.push_back(
        {array.name, array.dtype, array.shape, Role::input, data, {1, array.shape[0]}});
  }
  return bind_each_run(declared, task.params, context, code, stored);
}

void Matmul::verify(const Case& task, Verifier& verifier) const {
  verify_product(task.device, verifier);
}

bool Matmul::estimate_rounding(const Case& task, RoundingErrors& errors) const {
  estimate_product_rounding(precision_of(task.params), errors);
  return true;
}

// The generated values all have much the same exponent, which would hide a kernel that scales its
// operands wrongly or narrows their range. Here each stretch of k has its own exponent in a, and
// the opposite one in b, so that all of them count alike in c.
std::vector<Probe> Matmul::probes(const Case& task) const {
  constexpr std::int64_t kStretch = 256;
  const Random exponents(task.seed, "exponents");
  const Gemm gemm = shape_of(task.params);
  std::vector<float> scales(kernels::ceil_div(gemm.k, kStretch));
  for (std::int64_t i = 0; i < std::ssize(scales); ++i) {
    const int size = 10 + static_cast<int>(exponents.bits(i) % 16);
    scales[i] = std::ldexp(1.0F, i % 2 == 0 ? -size : size);
  }
  std::vector<Probe> probes(1);
  probes[0] = {"mixed scales", tolerance(task.params), {}};
  for (const ArraySpec& spec : problem(task).arrays) {
    if (!spec.is_given()) continue;
    Array array(spec.dtype, spec.shape);
    generate(task, spec.name, Random(task.seed, "mixed scales of " + spec.name), array);
    auto* values = array.data<float>();
    const bool is_left = spec.name == "a";
#pragma omp parallel for if (array.size() > 1 << 16)
    for (std::int64_t i = 0; i < array.size(); ++i)
      values[i] *= is_left ? scales[i % gemm.k / kStretch] : 1 / scales[i / gemm.n / kStretch];
    if (spec.role == Role::source) probes[0].stored.push_back(transposed(array));
    probes[0].inputs.emplace(spec.name, std::move(array));
  }
  return probes;
}

}  // namespace bench::workloads
