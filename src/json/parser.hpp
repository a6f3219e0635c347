// Parses JSON that may be anything. Comments are allowed. A repeated key, nesting over 64 deep and
// over 1,000 keys in an object are refused. Every fault is an `InputError`.
#pragma once

#include <functional>
#include <streambuf>
#include <string>

#include "json/json.hpp"

namespace bench {

/// Lets a caller work on a large document as it is read. Either function may be empty.
struct ParseHooks {
  /// Is offered each item of an array that is the member `key` of the outermost object. `earlier`
  /// has the members before that one. If it returns true, the item is left out of the document.
  std::function<bool(const JsonMembers& earlier, const std::string& key, Json& item)> take_item{};

  /// Sees the document before any text that follows it is refused.
  std::function<void(const Json& document)> inspect{};
};

Json parse_json(std::streambuf& text, const ParseHooks& hooks = {});
Json parse_json(const std::string& text);

}  // namespace bench
