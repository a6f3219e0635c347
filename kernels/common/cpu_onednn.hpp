// Helpers for oneDNN, which hide the differences between its versions 2.6 and 3.x.
#pragma once

#include <omp.h>

#include <oneapi/dnnl/dnnl.hpp>
#include <string_view>

#include "kernels/common/cpu_parallel.hpp"

#if DNNL_VERSION_MAJOR >= 3
/// Passes one memory descriptor for both source and destination. oneDNN 3 takes two arguments where
/// oneDNN 2 takes one.
#define BENCH_ONEDNN_ALIKE(desc) desc, desc
#else
#define BENCH_ONEDNN_ALIKE(desc) desc
#endif

namespace bench::kernels::cpu::onednn {

inline const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

#if DNNL_VERSION_MAJOR >= 3
using Pooling = dnnl::pooling_forward;
#else
using Pooling = dnnl::pooling_v2_forward;
#endif

/// Returns the primitive descriptor that oneDNN prefers, or an empty one if it has none.
template <class Primitive, class... Arguments>
typename Primitive::primitive_desc choose(const dnnl::primitive_attr& attributes,
                                          const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), arguments..., attributes, true};
#else
  return {typename Primitive::desc(arguments...), attributes, engine(), true};
#endif
}

inline void append_eltwise(dnnl::post_ops& after, dnnl::algorithm kind, float alpha, float beta) {
#if DNNL_VERSION_MAJOR >= 3
  after.append_eltwise(kind, alpha, beta);
#else
  after.append_eltwise(1, kind, alpha, beta);
#endif
}

/// Whether oneDNN chose its reference implementation, which is hundreds of times slower than any
/// other.
inline bool is_reference(const dnnl::primitive_desc_base& chosen) {
  return std::string_view(chosen.impl_info_str()).starts_with("ref");
}

inline bool cpu_has(dnnl::cpu_isa needed) {
  const auto bits = static_cast<unsigned>(needed);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
}

inline void execute(const dnnl::primitive& primitive, dnnl::stream& stream,
                    const std::unordered_map<int, dnnl::memory>& arguments) {
  // oneDNN uses all of OpenMP's threads. Record that, so that our next parallel region keeps them.
  team_for(omp_get_max_threads());
  primitive.execute(stream, arguments);
  stream.wait();
}

}  // namespace bench::kernels::cpu::onednn
