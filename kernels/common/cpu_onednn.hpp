// Helpers for oneDNN, which hide the differences between its versions 2.6 and 3.x.
#pragma once

#include <omp.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "kernels/common/cpu_onednn_names.hpp"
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

/// Returns the primitive descriptor that oneDNN prefers, or an empty one if it has none but
/// reference code. Every computation is chosen here, so that none of them times reference code.
template <class Primitive, class... Arguments>
typename Primitive::primitive_desc choose(const dnnl::primitive_attr& attributes,
                                          const Arguments&... arguments) {
  using Choice = typename Primitive::primitive_desc;
#if DNNL_VERSION_MAJOR >= 3
  const Choice chosen{engine(), arguments..., attributes, true};
#else
  const Choice chosen{typename Primitive::desc(arguments...), attributes, engine(), true};
#endif
  return chosen && !is_reference(chosen.impl_info_str()) ? chosen : Choice();
}

inline void append_eltwise(dnnl::post_ops& after, dnnl::algorithm kind, float alpha, float beta) {
#if DNNL_VERSION_MAJOR >= 3
  after.append_eltwise(kind, alpha, beta);
#else
  after.append_eltwise(1, kind, alpha, beta);
#endif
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
