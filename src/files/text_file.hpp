// Users' text files. This is the one place where bytes become text.
#pragma once

#include <memory>
#include <streambuf>
#include <string>

#include "bench/errors.hpp"

namespace bench {

/// Opens a file to be read as UTF-8, a block at a time. It is decoded as its byte order mark says,
/// which Excel and PowerShell write, and otherwise as UTF-8. Opening and reading throw `InputError`
/// with the cause alone, also for a file that is blank or is not text.
std::unique_ptr<std::streambuf> open_text_file(const std::string& path);

/// Reads on from such a file, until it ends or `most_bytes` have been read.
std::string read_text(std::streambuf& file, std::size_t most_bytes = std::string::npos);

/// The whole of such a file. Its errors name the path.
std::string read_text_file(const std::string& path);

/// Returns what `read` does, and puts "cannot read NAME: " before any `InputError` from it.
template <class Read>
auto while_reading(const std::string& name, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError("cannot read " + name + ": " + error.what());
  }
}

}  // namespace bench
