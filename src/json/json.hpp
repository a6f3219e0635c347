#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "bench/parameters.hpp"

namespace bench {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8 are replaced, and what is not finite becomes null.
std::string compact(const Json& json);

/// Indented from `depth` on, with each array of plain values kept to one line.
std::string pretty(const Json& json, int depth = 0);

/// Adds the members of `keys` to the text of an object that was printed over several lines.
std::string with_keys(std::string object, const Json& keys);

Json json_of(const Value& value);
Json json_of(const Params::Entries& entries);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class T>
std::optional<T> optional_from(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<T>());
}

}  // namespace bench
