// Reads values from parsed JSON that may be anything. Every fault is an `InputError` that says
// where it is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bench/parameters.hpp"
#include "json/json.hpp"
#include "text/names.hpp"

namespace bench {

/// A place in a document. A key that is missing reads as null.
class Node {
 public:
  /// Errors call the document `name`. Both must outlive this node and those that come from it.
  explicit Node(const Json& json, std::string_view name = "")
      : json_(&json), nearest_(&json), root_(&json), root_name_(name) {}

  [[nodiscard]] Node operator[](std::string_view key) const;

  /// The length of an array, and one of its items. Null counts as an empty array.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Node operator[](std::size_t index) const { return child((*json_)[index]); }

  /// The items of an array, and the members of an object. Null has none.
  [[nodiscard]] std::vector<Node> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Node>> members() const;

  [[nodiscard]] bool is_null() const { return json_->is_null(); }
  [[nodiscard]] const Json& json() const { return *json_; }

  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double amount() const;  ///< From 0 to 1e100, so that sums and products stay finite.
  [[nodiscard]] double signed_amount() const;  ///< The same, or its negative.
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] int small_count() const;
  [[nodiscard]] Value value() const;

  template <class Enum>
  [[nodiscard]] Enum choice() const {
    const std::string word = text();
    try {
      return from_name<Enum>(word);
    } catch (const InputError& error) {
      throw InputError(path() + ": " + error.what());
    }
  }

  /// Refuses this value, for not being `wanted`.
  [[noreturn]] void expected(const std::string& wanted) const;

 private:
  [[nodiscard]] Node child(const Json& json) const;
  [[nodiscard]] std::string path() const;

  // Only an error needs the path, so it is worked out then, by a search from the root.
  const Json* json_;
  const Json* nearest_;       // This value or, if it is missing, the last one on the way to it.
  std::string missing_keys_;  // The rest of the way, such as ".time_s.median".
  const Json* root_;
  std::string_view root_name_;
};

}  // namespace bench
