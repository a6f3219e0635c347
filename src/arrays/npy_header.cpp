#include "arrays/npy_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <set>

#include "bench/errors.hpp"

namespace bench::arrays {
namespace {

constexpr std::size_t kMostAxes = 64;
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';

[[noreturn]] void malformed() { throw InputError("its .npy header is malformed"); }

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  bool accept(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed();
  }

  // Reads comma-separated items up to `close`. A trailing comma is allowed.
  template <class ReadItem>
  void sequence(std::string_view close, const ReadItem& read_item) {
    while (!accept(close)) {
      read_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    const bool single = accept("'");
    if (!single) expect("\"");
    const std::size_t end = text_.find(single ? '\'' : '"');
    if (end == std::string_view::npos) malformed();
    const std::string_view value = text_.substr(0, end);
    text_.remove_prefix(end + 1);
    return value;
  }

  std::int64_t extent() {
    accept("");
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), value);
    if (error != std::errc() || value < 0) throw InputError("its header has an impossible shape");
    text_.remove_prefix(static_cast<std::size_t>(end - text_.data()));
    accept("L");  // Python 2 wrote this suffix on long integers.
    return value;
  }

 private:
  std::string_view text_;
};

void read_type(Scanner& scanner, NpyHeader& header) {
  constexpr std::array<std::string_view, 16> kNumbers{"b1",  "i1", "i2",  "i4", "i8", "u1",
                                                      "u2",  "u4", "u8",  "f2", "f4", "f8",
                                                      "f16", "c8", "c16", "c32"};
  if (scanner.accept("[")) throw InputError("it holds records; save plain numbers");
  std::string_view type = scanner.string();
  if (type.find_first_of("<>|=") == 0) {
    header.swapped = (type[0] == '<' || type[0] == '>') && type[0] != kNativeOrder;
    type.remove_prefix(1);
  }
  if (type.starts_with('O')) {
    throw InputError("it holds pickled objects, which are refused; save plain numbers");
  }
  if (std::find(kNumbers.begin(), kNumbers.end(), type) == kNumbers.end()) {
    throw InputError(
        fmt::format("its type '{}' is not a float, integer or bool", type.substr(0, 16)));
  }
  header.kind = type[0];
  header.element_bytes = std::stoi(std::string(type.substr(1)));
}

}  // namespace

NpyHeader parse_npy_header(std::string_view dictionary) {
  Scanner scanner(dictionary);
  NpyHeader header;
  std::set<std::string_view> keys;
  scanner.expect("{");
  scanner.sequence("}", [&] {
    const std::string_view key = scanner.string();
    scanner.expect(":");
    if (!keys.insert(key).second) malformed();
    if (key == "descr") {
      read_type(scanner, header);
    } else if (key == "fortran_order") {
      header.fortran_order = scanner.accept("True");
      if (!header.fortran_order) scanner.expect("False");
    } else if (key == "shape") {
      scanner.expect("(");
      scanner.sequence(")", [&] { header.shape.push_back(scanner.extent()); });
    } else {
      malformed();
    }
  });
  if (keys.size() != 3 || header.shape.size() > kMostAxes) malformed();
  return header;
}

std::string npy_preamble(DType dtype, const Shape& shape) {
  constexpr std::array kTypes{"b1", "u2",  "u4", "i4", "i8", "f4", "f8",
                              "c8", "c16", "f2", "V2", "i1", "u1"};
  constexpr std::size_t kAlignment = 64;
  std::string extents;
  for (const std::int64_t extent : shape) extents += fmt::format("{}, ", extent);
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", kNativeOrder,
                  kTypes.at(static_cast<std::size_t>(dtype)), extents);
  const std::size_t used = kNpyMagic.size() + 4 + dictionary.size() + 1;
  dictionary.append((kAlignment - used % kAlignment) % kAlignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() & 0xFF),
                                       static_cast<char>(dictionary.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + dictionary;
}

}  // namespace bench::arrays
