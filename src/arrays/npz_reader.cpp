#include "arrays/npz_reader.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "arrays/npy_convert.hpp"
#include "arrays/npy_header.hpp"
#include "text/hash.hpp"
#include "text/strings.hpp"

namespace bench::arrays {
namespace {

constexpr std::size_t kLongestHeader = 1 << 16;
constexpr std::size_t kChunkBytes = 1 << 18;
constexpr std::uint64_t kDeflateBestRatio = 1032;
constexpr std::string_view kSuffix = ".npy";

constexpr const char* kConvertFromPyTorch =
    "it is a PyTorch file; convert a dict of tensors with numpy.savez('data.npz', **{name: "
    "tensor.numpy(force=True) for name, tensor in torch.load(FILE).items()})";

// As for NumPy, a member whose name does not say so is an array if it starts like one.
bool starts_like_an_array(zip_t* archive, std::uint64_t index) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive, index, 0),
                                                               zip_fclose);
  std::string start(kNpyMagic.size(), '\0');
  return file && zip_fread(file.get(), start.data(), start.size()) > 0 && start == kNpyMagic;
}

std::string why_not_zip(const std::string& path, int code) {
  std::string start(kNpyMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == kNpyMagic) return "it is a single .npy array; save named arrays with numpy.savez";
  if (start.starts_with("\x80\x02\x8a\x0a")) return kConvertFromPyTorch;  // Before version 1.6.
  if (code == ZIP_ER_OPEN || code == ZIP_ER_READ) return "it cannot be opened for reading";
  if (start.starts_with("PK")) return "it is truncated or damaged";
  return "it is not an .npz file; save it with numpy.savez";
}

// One array of the archive, opened and positioned just after its .npy header.
class Entry {
 public:
  Entry(zip_t* archive, std::uint64_t index, std::uintmax_t file_bytes)
      : file_(zip_fopen_index(archive, index, 0), zip_fclose) {
    zip_stat_t stat;
    if (!file_ || zip_stat_index(archive, index, 0, &stat) != 0) {
      throw InputError(fmt::format("it cannot be unpacked ({})", zip_strerror(archive)));
    }
    if (stat.comp_method != ZIP_CM_STORE && stat.comp_method != ZIP_CM_DEFLATE) {
      throw InputError("it is compressed in a way that NumPy does not use");
    }
    const std::uint64_t ratio = stat.comp_method == ZIP_CM_STORE ? 1 : kDeflateBestRatio;
    if (stat.comp_size > file_bytes || stat.size / ratio > stat.comp_size) {
      throw InputError(fmt::format("it claims {} bytes, more than the file can hold", stat.size));
    }
    left_ = stat.size;
    header_ = read_header();
    const std::int64_t claimed = product({product(header_.shape), header_.element_bytes});
    if (static_cast<std::uint64_t>(claimed) != left_) {
      throw InputError(fmt::format("its header claims shape {}, which is {} bytes, but it holds {}",
                                   to_string(header_.shape), claimed, left_));
    }
  }

  [[nodiscard]] const NpyHeader& header() const { return header_; }

  Array read_array(DType dtype) {
    Array array(dtype, header_.shape);
    NpyConverter converter(header_, array);
    std::vector<std::byte> chunk(kChunkBytes);
    while (left_ > 0) {
      chunk.resize(std::min<std::uint64_t>(left_, kChunkBytes));
      read(chunk.data(), chunk.size());
      converter.append(chunk);
    }
    // libzip verifies the checksum only on a read past the end of the entry.
    if (std::byte beyond{}; zip_fread(file_.get(), &beyond, 1) != 0) damaged();
    return array;
  }

 private:
  [[noreturn]] void damaged() const {
    const bool explained = zip_error_code_zip(zip_file_get_error(file_.get())) != ZIP_ER_OK;
    throw InputError(fmt::format("it is truncated or damaged ({})",
                                 explained ? zip_file_strerror(file_.get()) : "wrong length"));
  }

  void read(void* to, std::size_t bytes) {
    if (bytes > left_ || zip_fread(file_.get(), to, bytes) != static_cast<zip_int64_t>(bytes)) {
      damaged();
    }
    left_ -= bytes;
  }

  std::string read_text(std::size_t bytes) {
    std::string text(bytes, '\0');
    read(text.data(), bytes);
    return text;
  }

  NpyHeader read_header() {
    if (read_text(kNpyMagic.size()) != kNpyMagic) throw InputError("it is not in .npy format");
    const int version = static_cast<unsigned char>(read_text(2)[0]);
    if (version < 1 || version > 3) {
      throw InputError(fmt::format("it is in .npy version {}, which is unknown", version));
    }
    const std::string digits = read_text(version == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      length |= std::size_t{static_cast<unsigned char>(digits[i])} << 8 * i;
    }
    if (length > kLongestHeader) throw InputError("its .npy header is absurdly long");
    return parse_npy_header(read_text(length));
  }

  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  std::uint64_t left_ = 0;
  NpyHeader header_;
};

}  // namespace

NpzReader::NpzReader(std::string path) : path_(std::move(path)) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(fmt::format("cannot read {}: {}", path_, cause));
  };
  std::error_code error;
  if (std::filesystem::is_other(path_, error)) fail("it is not a regular file");
  file_bytes_ = std::filesystem::file_size(path_, error);
  if (error) fail(error.message());
  if (file_bytes_ == 0) fail("it is empty");
  int code = 0;
  zip_t* archive = zip_open(path_.c_str(), ZIP_RDONLY, &code);
  if (archive == nullptr) fail(why_not_zip(path_, code));
  archive_ = {archive, zip_discard};

  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    const char* raw = zip_get_name(archive, index, 0);
    const std::string name = raw != nullptr ? raw : "";
    if (name.ends_with("/data.pkl")) fail(kConvertFromPyTorch);
    if (name.ends_with(kSuffix)) {
      entries_[name.substr(0, name.size() - kSuffix.size())] = index;
    } else if (starts_like_an_array(archive, index)) {
      entries_.try_emplace(name, index);
    }
  }
}

template <class Action>
auto NpzReader::with_entry(const std::string& name, const Action& action) const {
  constexpr std::size_t kMostListed = 8;
  if (!contains(name)) {
    std::vector<std::string> names;
    for (const auto& entry : entries_) names.push_back(entry.first);
    if (names.size() > kMostListed) {
      names.resize(kMostListed);
      names.emplace_back("and more");
    }
    throw InputError(fmt::format("{} has no array '{}'; it has {}", path_, name,
                                 names.empty() ? "none" : join(names, ", ")));
  }
  try {
    Entry entry(archive_.get(), entries_.at(name), file_bytes_);
    return action(entry);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: array '{}': {}", path_, name, error.what()));
  }
}

bool NpzReader::contains(const std::string& name) const { return entries_.contains(name); }

std::string NpzReader::digest() const {
  std::string list;
  for (const auto& [name, index] : entries_) {
    zip_stat_t stat{};
    zip_stat_index(archive_.get(), index, 0, &stat);
    list += fmt::format("{} {} {}\n", name, stat.size, stat.crc);
  }
  return hash_digits(list);
}

std::vector<std::string> NpzReader::names() const {
  std::vector<std::string> found;
  found.reserve(entries_.size());
  for (const auto& entry : entries_) found.push_back(entry.first);
  return found;
}

Shape NpzReader::shape(const std::string& name) const {
  if (!shapes_.contains(name))
    shapes_.emplace(name, with_entry(name, [](Entry& entry) { return entry.header().shape; }));
  return shapes_.at(name);
}

Shape NpzReader::shape(const std::string& name, std::size_t rank) const {
  Shape found = shape(name);
  if (found.size() != rank || product(found) == 0) {
    throw InputError(fmt::format("{}: array '{}' has shape {}, but needs {} non-empty {}", path_,
                                 name, to_string(found), rank, rank == 1 ? "axis" : "axes"));
  }
  return found;
}

Shape NpzReader::sizes(const std::string& name) const {
  constexpr std::int64_t kMostSizes = 4096;
  if (const std::int64_t count = shape(name, 1)[0]; count > kMostSizes) {
    throw InputError(fmt::format("{}: array '{}' has {} sizes, and may have at most {}", path_,
                                 name, count, kMostSizes));
  }
  const Array values = read(name, DType::int64);
  return {values.data<std::int64_t>(), values.data<std::int64_t>() + values.size()};
}

void NpzReader::require_shape(const std::string& name, const Shape& needed) const {
  if (const Shape found = shape(name); found != needed) {
    throw InputError(fmt::format("{}: array '{}' has shape {}, but the network needs {}", path_,
                                 name, to_string(found), to_string(needed)));
  }
}

Array NpzReader::read(const std::string& name, DType dtype) const {
  return with_entry(name, [&](Entry& entry) { return entry.read_array(dtype); });
}

}  // namespace bench::arrays
