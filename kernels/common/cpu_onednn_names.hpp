// Tells from the name of a oneDNN implementation whether it is worth running.
#pragma once

#include <string_view>

namespace bench::kernels::cpu::onednn {

/// oneDNN generates the code of its general matrix product (GEMM) for x86-64 alone. Elsewhere that
/// product is reference code.
#ifdef __x86_64__
inline constexpr bool kGeneratesGemm = true;
#else
inline constexpr bool kGeneratesGemm = false;
#endif

/// Whether the implementation is reference code, which is written to be plainly right and not to be
/// fast. Most say so, as "ref:any", "lrn_ref:any" and "gemm:ref" do. But the matmul primitive that
/// calls the GEMM is named "gemm:jit" whichever GEMM that is.
constexpr bool is_reference(std::string_view name, bool generates_gemm = kGeneratesGemm) {
  if (name.starts_with("gemm:jit")) return !generates_gemm;
  for (std::size_t end = 0; end != std::string_view::npos; name.remove_prefix(end + 1)) {
    end = name.find_first_of(":_");
    if (name.substr(0, end) == "ref") return true;
  }
  return false;
}

}  // namespace bench::kernels::cpu::onednn
