#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

using Json = nlohmann::ordered_json;

/// The members of an object that is being built. Adding a key to a `Json` may copy all of its other
/// members, so large objects are collected here first.
using JsonMembers = std::vector<std::pair<std::string, Json>>;

/// Moves the members into an object, and leaves `members` empty. Their keys must differ.
inline Json take_object(JsonMembers& members) {
  Json object(
      Json::object_t(std::move_iterator(members.begin()), std::move_iterator(members.end())));
  members.clear();
  return object;
}

}  // namespace bench
