#include "io/text_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "bench/errors.hpp"

namespace bench::io {

std::string read_text_file(const std::string& path) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("cannot read {}: {}", path, cause));
  };
  const auto close = [](std::FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "re"), close);
  if (!file) refuse(std::strerror(errno));

  std::string text;
  std::string block(1 << 16, '\0');
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), file.get())) {
    text.append(block, 0, got);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
      refuse("it is UTF-16; save it as UTF-8");
    if (text.find('\0', text.size() - got) != std::string::npos) refuse("it is not a text file");
  }
  if (std::ferror(file.get()) != 0) refuse(std::strerror(errno));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) refuse("it is empty");
  return text;
}

}  // namespace bench::io
