#pragma once

#include <string_view>

namespace bench {

/// Writes to standard output at once. Throws `InputError` if that fails. A reader that has gone, as
/// `head` does when it has enough, is no failure: the text is dropped.
void print(std::string_view text);

/// Whether any text has been dropped in that way.
bool standard_output_is_closed();

/// Writes all of `text`. If that fails it returns false, and `errno` has the cause.
bool write_all(int descriptor, std::string_view text);

}  // namespace bench
