// JSON that may be anything. Every fault is an `InputError` that says where it is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "json/json.hpp"
#include "text/names.hpp"

namespace bench {

/// Takes comments, and refuses a repeated key and nesting over 64 deep.
Json parse_json(const std::string& text);

/// A place in a document, which must outlive it. A key that is missing reads as null.
class Node {
 public:
  explicit Node(const Json& json, std::string path = "") : json_(&json), path_(std::move(path)) {}

  [[nodiscard]] Node operator[](const std::string& key) const;

  /// Of an array and of an object. Null has none.
  [[nodiscard]] std::vector<Node> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Node>> members() const;

  [[nodiscard]] bool is_null() const { return json_->is_null(); }
  [[nodiscard]] const Json& json() const { return *json_; }

  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double amount() const;  ///< Not negative.
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] int small_count() const;
  [[nodiscard]] Value value() const;

  template <class Enum>
  [[nodiscard]] Enum choice() const {
    const std::string word = text();
    try {
      return from_name<Enum>(word);
    } catch (const InputError& error) {
      throw InputError(path_ + ": " + error.what());
    }
  }

  /// What one of the functions above gives, unless this is null.
  template <class T>
  [[nodiscard]] std::optional<T> maybe(T (Node::*read)() const) const {
    return is_null() ? std::nullopt : std::optional((this->*read)());
  }

  /// The same, with zero, false or no text for null.
  template <class T>
  [[nodiscard]] T or_default(T (Node::*read)() const) const {
    return maybe(read).value_or(T());
  }

  /// What one of the functions above gives for each item.
  template <class T>
  [[nodiscard]] std::vector<T> list(T (Node::*read)() const) const {
    std::vector<T> values;
    for (const Node& item : items()) values.push_back((item.*read)());
    return values;
  }

  /// Refuses this value, for not being `wanted`.
  [[noreturn]] void expected(const std::string& wanted) const;

 private:
  const Json* json_;
  std::string path_;
};

}  // namespace bench
