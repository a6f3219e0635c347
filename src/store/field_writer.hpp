// Turns a struct into JSON, by the list of its fields that json/fields.hpp describes.
#pragma once

#include <algorithm>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "json/fields.hpp"
#include "json/json.hpp"
#include "store/compatibility.hpp"

namespace bench::store {

class FieldWriter {
 public:
  static constexpr bool kReading = false;

  explicit FieldWriter(Destination destination) : destination_(destination) {}

  template <class T>
  void operator()(std::string_view key, const T& value, unsigned rules = 0) {
    if ((rules & kWorkerOnly) != 0 && destination_ != Destination::worker) return;
    if ((rules & kOmitIfEmpty) != 0 && is_empty(value)) return;
    add(key, (rules & kNullIfEmpty) != 0 && is_empty(value) ? Json() : encode(value));
  }

  void computed(std::string_view key, const auto& get) {
    add(key, all_null_ ? Json() : encode(get()));
  }

  void object(std::string_view key, const auto& list) { add(key, collect(list)); }

  template <class T>
  void object(std::string_view key, std::optional<T>& maybe, const auto& list) {
    add(key, maybe ? collect([&] { list(*maybe); }) : Json());
  }

  template <class T>
  void flatten(std::optional<T>& maybe, std::string_view /*key*/, const auto& list) {
    if (maybe) return list(*maybe);
    T blank;
    const bool before = std::exchange(all_null_, true);
    list(blank);
    all_null_ = before;
  }

  void by_name(std::string_view key, auto& items, const auto& list) {
    object(key, [&] {
      for (auto& item : items) object(item.name, [&] { list(item); });
    });
  }

  template <class T>
  void columns(std::vector<T>& items) {
    std::vector<Json::array_t> cells;
    for (T& item : items) {
      std::size_t column = 0;
      const auto append = [&](std::string_view /*key*/, const auto& value, unsigned /*rules*/ = 0) {
        if (column == cells.size()) cells.emplace_back();
        cells[column++].push_back(encode(value));
      };
      item.list_fields(append);
    }
    std::size_t column = 0;
    const auto finish = [&](std::string_view key, const auto& /*value*/, unsigned rules = 0) {
      Json::array_t values = items.empty() ? Json::array_t() : std::move(cells[column++]);
      if ((rules & kOmitIfEmpty) == 0 || !std::ranges::all_of(values, &Json::is_null))
        add(key, std::move(values));
    };
    T().list_fields(finish);
  }

  template <class T>
  Json encode(const T& value) {
    if constexpr (requires(T & changeable) { changeable.list_fields(*this); }) {
      // The list cannot be const, since reading uses it too. Nothing here changes the value.
      Json json = collect([&] { const_cast<T&>(value).list_fields(*this); });
      if constexpr (requires { after_writing(value, json); }) after_writing(value, json);
      return json;
    } else if constexpr (std::is_enum_v<T>) {
      return name_of(value);
    } else if constexpr (std::is_constructible_v<std::string, T> || std::is_arithmetic_v<T>) {
      return value;
    } else if constexpr (requires { *value; }) {
      return value ? encode(*value) : Json();
    } else if constexpr (requires { value.begin()->second; }) {
      return collect([&] {
        for (const auto& [name, item] : value) add(name, encode(item));
      });
    } else {
      Json::array_t items;
      for (const auto& item : value) items.push_back(encode(item));
      return items;
    }
  }

  template <class... Types>
  Json encode(const std::variant<Types...>& value) {
    return std::visit([this](const auto& held) { return this->encode(held); }, value);
  }

  static Json encode(std::monostate /*null*/) { return {}; }
  static Json encode(const Interval& interval) {
    return Json::array({interval.low, interval.high});
  }
  Json encode(const Params& params) { return encode(params.entries()); }

 private:
  template <class T>
  static bool is_empty(const T& value) {
    if constexpr (std::ranges::range<T>) {
      return std::ranges::empty(value);
    } else if constexpr (std::is_constructible_v<bool, T>) {
      return !static_cast<bool>(value);
    } else {
      return false;
    }
  }

  Json collect(const auto& list) {
    JsonMembers outer = std::exchange(members_, {});
    list();
    Json json = take_object(members_);
    members_ = std::move(outer);
    return json;
  }

  // An empty map stays one among nulls, so that scripts can always loop over it.
  void add(std::string_view key, Json value) {
    const bool is_empty_map = value.is_object() && value.empty();
    members_.emplace_back(key, all_null_ && !is_empty_map ? Json() : std::move(value));
  }

  Destination destination_;
  JsonMembers members_;  // Of the object that is being written.
  bool all_null_ = false;
};

template <class T>
Json json_of(const T& value, Destination destination = Destination::file) {
  return FieldWriter(destination).encode(value);
}

}  // namespace bench::store
