#include "files/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "bench/errors.hpp"

namespace bench {
namespace {

// As Excel's "Unicode Text" and Windows PowerShell write.
bool is_utf16(const std::string& text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

bool convert_utf16(std::string& text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return false;
  std::string converted(2 * text.size(), '\0');
  char* from = text.data();
  char* to = converted.data();
  std::size_t unread = text.size();
  std::size_t room = converted.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text = converted.substr(0, converted.size() - room);
  return unread == 0;
}

}  // namespace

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
    if (!is_utf16(text) && text.find('\0', text.size() - got) != std::string::npos)
      refuse("it is not a text file");
  }
  if (std::ferror(file.get()) != 0) refuse(std::strerror(errno));
  if (is_utf16(text) && !convert_utf16(text)) refuse("it is not valid UTF-16");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) refuse("it is empty");
  return text;
}

}  // namespace bench
