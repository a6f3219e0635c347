#pragma once

#include <iterator>
#include <vector>

namespace bench {

/// Moves `more` to the end of `items`. An empty `items` takes over the memory of `more`, so the
/// results of one large file are never held twice.
template <class T>
void append(std::vector<T> more, std::vector<T>& items) {
  if (items.empty()) return items.swap(more);
  items.insert(items.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

}  // namespace bench
