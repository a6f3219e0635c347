#pragma once

namespace bench::kernels {

/// How the values of an array are stored.
enum class Element { float32, float64, float16, bfloat16 };

constexpr int bytes_of(Element element) {
  if (element == Element::float64) return 8;
  return element == Element::float32 ? 4 : 2;
}

}  // namespace bench::kernels
