#include "workloads/common.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "text/strings.hpp"

namespace bench::workloads {

Shape parse_widths(const std::string& source, const std::string& text, std::int64_t widest,
                   std::size_t most) {
  Shape widths;
  for (const std::string& part : split(text, '-')) {
    const char* end = part.data() + part.size();
    std::int64_t& width = widths.emplace_back();
    if (std::from_chars(part.data(), end, width).ptr == end && width >= 1 && width <= widest)
      continue;
    throw InputError(
        fmt::format("{}: '{}' is not widths from 1 to {} joined by hyphens, as in 4-16-8", source,
                    text, widest));
  }
  if (widths.size() < 2 || widths.size() > most) {
    throw InputError(
        fmt::format("{}: a network has from 2 to {} widths, not {}", source, most, widths.size()));
  }
  return widths;
}

std::string format_widths(const Shape& widths) {
  std::vector<std::string> parts;
  for (const std::int64_t width : widths) parts.push_back(std::to_string(width));
  return join(parts, "-");
}

Array array_of(const std::vector<float>& values) {
  Array array(DType::float32, {std::ssize(values)});
  std::copy(values.begin(), values.end(), array.data<float>());
  return array;
}

void repeat_to_fill(Context& context, float* memory, std::int64_t filled, std::int64_t floats) {
  for (; filled < floats; filled *= 2)
    context.copy(memory + filled, memory, std::min(filled, floats - filled) * sizeof(float));
}

}  // namespace bench::workloads
