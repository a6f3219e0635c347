#pragma once

#include <cstddef>

#include "text/strings.hpp"

namespace bench::render {

/// The width of text that goes to a file or a pipe.
inline constexpr std::size_t kDefaultWidth = 100;

/// Where text goes, and what it may look like there.
struct Output {
  TextSink write;
  std::size_t width = kDefaultWidth;  ///< In columns.
  bool colour = false;
};

}  // namespace bench::render
