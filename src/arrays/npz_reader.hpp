#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/workload.hpp"

struct zip;

namespace bench::arrays {

/// Reads a .npz file as NumPy saves it. An array is neither read nor validated until it is asked
/// for. Every failure is an `InputError` that names the file, the array and the cause.
class NpzReader final : public InputShapes {
 public:
  explicit NpzReader(std::string path);

  [[nodiscard]] bool contains(const std::string& name) const override;
  [[nodiscard]] Shape shape(const std::string& name, std::size_t rank) const override;
  [[nodiscard]] std::size_t rank(const std::string& name) const override {
    return shape(name).size();
  }
  [[nodiscard]] Shape sizes(const std::string& name) const override;

  /// Returns the names of all the arrays, in alphabetical order.
  [[nodiscard]] std::vector<std::string> names() const;

  /// Whether anything has asked for the array's shape.
  [[nodiscard]] bool was_consulted(const std::string& name) const { return shapes_.contains(name); }

  /// Changes whenever an array does, but not with the file's dates, order or compression. It is
  /// made from the checksums that the archive lists, so it costs no reading.
  [[nodiscard]] std::string digest() const;

  /// Reads only the header, and checks it against the size of the file.
  [[nodiscard]] Shape shape(const std::string& name) const;

  /// For a network's weights: throws unless the array has this shape.
  void require_shape(const std::string& name, const Shape& needed) const;

  /// The array in row-major order, converted to `dtype`.
  [[nodiscard]] Array read(const std::string& name, DType dtype) const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  template <class Action>
  auto with_entry(const std::string& name, const Action& action) const;

  std::string path_;
  std::uintmax_t file_bytes_ = 0;
  std::shared_ptr<zip> archive_;
  std::map<std::string, std::uint64_t> entries_;
  // A cache, because a parameter sweep asks for the same shapes for each of its cases.
  mutable std::map<std::string, Shape> shapes_;
};

}  // namespace bench::arrays
