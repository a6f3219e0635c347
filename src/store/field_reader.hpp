// Reads a struct from JSON, by the list of its fields that json/fields.hpp describes. Unknown keys
// are ignored. Every fault is an `InputError` that says where it is.
#pragma once

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "json/fields.hpp"
#include "json/node.hpp"
#include "store/compatibility.hpp"

namespace bench::store {

class FieldReader {
 public:
  static constexpr bool kReading = true;

  FieldReader(Node node, Destination destination)
      : node_(std::move(node)), destination_(destination) {}

  template <class T>
  void operator()(std::string_view key, T& value, unsigned rules = 0) {
    if ((rules & kWorkerOnly) != 0 && destination_ != Destination::worker) return;
    const Node node = node_[key];
    if (!node.is_null() || (rules & kRequired) != 0) decode(node, value, rules);
  }

  void computed(std::string_view /*key*/, const auto& /*get*/) {}

  void object(std::string_view key, const auto& list) { within(node_[key], list); }

  template <class T>
  void object(std::string_view key, std::optional<T>& maybe, const auto& list) {
    if (!node_[key].is_null()) object(key, [&] { list(maybe.emplace()); });
  }

  template <class T>
  void flatten(std::optional<T>& maybe, std::string_view key, const auto& list) {
    if (!node_[key].is_null()) list(maybe.emplace());
  }

  void by_name(std::string_view key, auto& items, const auto& list) {
    for (const auto& [name, node] : node_[key].members()) {
      items.emplace_back().name = name;
      within(node, [&] { list(items.back()); });
    }
  }

  // The first column says how many items there are.
  template <class T>
  void columns(std::vector<T>& items) {
    std::vector<Node> columns;
    std::string first_key;
    const auto find = [&](std::string_view key, const auto& /*value*/, unsigned rules = 0) {
      const Node& column = columns.emplace_back(node_[key]);
      if (columns.size() == 1) {
        first_key = key;
        items.resize(column.size());
      }
      const bool may_differ =
          (rules & kIgnoreIfStale) != 0 || (column.is_null() && (rules & kRequired) == 0);
      if (column.size() != items.size() && !may_differ) column.expected("as long as " + first_key);
    };
    T().list_fields(find);
    for (std::size_t row = 0; row < items.size(); ++row) {
      auto column = columns.begin();
      const auto read = [&](std::string_view /*key*/, auto& value, unsigned rules = 0) {
        if (column->size() == items.size()) decode((*column)[row], value, rules);
        ++column;
      };
      items[row].list_fields(read);
    }
  }

  template <class T>
  void decode(const Node& node, T& value, unsigned rules = 0) {
    if constexpr (requires { value.list_fields(*this); }) {
      within(node, [&] { value.list_fields(*this); });
      if constexpr (requires { after_reading(node, value); }) after_reading(node, value);
    } else if constexpr (std::is_enum_v<T>) {
      value = node.choice<T>();
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(sizeof(T) < sizeof(std::int64_t) ? node.small_count() : node.count());
    } else if constexpr (requires { value.begin()->second; }) {
      for (const auto& [name, member] : node.members()) {
        typename T::value_type::second_type item{};
        if (member.is_null() && std::is_same_v<decltype(item), std::string>) continue;  // Unknown.
        decode(member, item, rules);
        value.insert(value.end(), {name, std::move(item)});
      }
    } else {
      value.clear();
      for (std::size_t i = 0; i < node.size(); ++i) {
        typename T::value_type item{};
        decode(node[i], item, rules);
        value.insert(value.end(), std::move(item));
      }
    }
  }

  template <class T>
  void decode(const Node& node, std::optional<T>& value, unsigned rules) {
    if (!node.is_null()) decode(node, value.emplace(), rules);
  }

  template <class T>
  void decode(const Node& node, std::shared_ptr<const T>& value, unsigned rules) {
    auto made = std::make_shared<T>();
    decode(node, *made, rules);
    value = std::move(made);
  }

  static void decode(const Node& node, bool& value, unsigned rules);
  static void decode(const Node& node, double& value, unsigned rules);
  static void decode(const Node& node, std::string& value, unsigned rules);
  static void decode(const Node& node, Interval& value, unsigned rules);
  static void decode(const Node& node, Params& value, unsigned rules);
  static void decode(const Node& node, Metrics& value, unsigned rules);

 private:
  void within(const Node& node, const auto& list) {
    Node outer = std::exchange(node_, node);
    list();
    node_ = std::move(outer);
  }

  Node node_;  // The object that is being read.
  Destination destination_;
};

template <class T>
T read_as(const Node& node, Destination destination = Destination::file) {
  T value{};
  FieldReader(node, destination).decode(node, value, 0);
  return value;
}

}  // namespace bench::store
