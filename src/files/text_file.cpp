#include "files/text_file.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <new>
#include <string_view>

namespace bench {
namespace {

class TextFile final : public std::streambuf {
 public:
  explicit TextFile(const std::string& path) : file_(std::fopen(path.c_str(), "re")) {
    if (!file_) throw InputError(std::strerror(errno));
    read_block();
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t mark_bytes = 0;
    const char* encoding = ucnv_detectUnicodeSignature(next_, end_ - next_, &mark_bytes, &status);
    next_ += mark_bytes;
    from_.adoptInstead(ucnv_open(encoding != nullptr ? encoding : "UTF-8", &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    require_success(status);
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  static void require_success(UErrorCode status) {
    if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
    if (status > U_ZERO_ERROR && status != U_BUFFER_OVERFLOW_ERROR)
      throw InputError(std::string("its text cannot be decoded: ") + u_errorName(status));
  }

  void read_block() {
    next_ = bytes_.data();
    end_ = next_ + std::fread(bytes_.data(), 1, bytes_.size(), file_.get());
    if (std::ferror(file_.get()) != 0) throw InputError(std::strerror(errno));
  }

  int_type underflow() override {
    char* filled = text_.data();
    for (bool at_end = false; filled == text_.data() && !at_end;) {
      if (next_ == end_) read_block();
      at_end = next_ == end_;
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &filled, text_.end(), &next_, end_,
                     pivot_.begin(), &pivot_next_, &pivot_end_, pivot_.end(), /*reset=*/0,
                     /*flush=*/static_cast<UBool>(at_end), &status);
      require_success(status);
    }
    const std::string_view block(text_.data(), filled);
    if (block.find('\0') != block.npos) throw InputError("it is not a text file");
    is_blank_ = is_blank_ && block.find_first_not_of(" \t\r\n") == block.npos;
    if (is_blank_ && block.empty()) throw InputError("it is empty");
    setg(text_.data(), text_.data(), filled);
    return block.empty() ? traits_type::eof() : traits_type::to_int_type(text_.front());
  }

  std::unique_ptr<std::FILE, Close> file_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;

  std::array<char, 1 << 16> bytes_{};  // As they are in the file.
  const char* next_ = nullptr;
  const char* end_ = nullptr;

  std::array<UChar, 1024> pivot_{};  // ICU converts by way of UTF-16.
  UChar* pivot_next_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();

  std::array<char, 1 << 16> text_{};
  bool is_blank_ = true;  // So far.
};

}  // namespace

std::unique_ptr<std::streambuf> open_text_file(const std::string& path) {
  return std::make_unique<TextFile>(path);
}

std::string read_text(std::streambuf& file, std::size_t most_bytes) {
  std::string text;
  std::array<char, 1 << 16> block{};
  while (const auto bytes =
             file.sgetn(block.data(), std::min(block.size(), most_bytes - text.size())))
    text.append(block.data(), bytes);
  return text;
}

std::string read_text_file(const std::string& path) {
  return while_reading(path, [&] { return read_text(*open_text_file(path)); });
}

}  // namespace bench
