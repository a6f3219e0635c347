// Which code a case runs, and where that came from.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "bench/problem.hpp"
#include "json/fields.hpp"
#include "model/machine.hpp"
#include "text/names.hpp"

namespace bench {

template <>
inline constexpr std::array kNames<Impl>{"reference", "baseline", "tuned"};

/// A user's file. Results only name it: nothing that reads them opens it.
struct Source {
  std::string path;      ///< As the user gave it.
  std::string function;  ///< For an implementation in Python.
  std::string sha256;
  std::string commit;  ///< Of the git repository that has the file, if one does.

  // How to load it.
  std::string interpreter{};  ///< Empty for compiled code.
  std::string cflags{};

  // What planning found out. These stay in the process that plans.
  std::optional<DeviceKind> only_device{};
  std::string fault{};  ///< Why it cannot be imported.

  bool operator==(const Source&) const = default;

  void list_fields(auto& field) {
    field("path", path);
    field("function", function, kNullIfEmpty);
    field("sha256", sha256);
    field("commit", commit, kNullIfEmpty);
    field("interpreter", interpreter, kWorkerOnly);
    field("cflags", cflags, kOmitIfEmpty);
  }
};

/// One of a workload's own forms, or code from a user's file.
struct Implementation {
  Implementation(Impl own = Impl::tuned) : name(name_of(own)) {}
  Implementation(std::string called, Source from)
      : name(std::move(called)), source(std::move(from)) {}

  /// What the workload is told. Any code but its own is held to the standard of `tuned`.
  [[nodiscard]] Impl form() const {
    const bool is_own = !source && std::ranges::count(kNames<Impl>, name) > 0;
    return is_own ? from_name<Impl>(name) : Impl::tuned;
  }

  [[nodiscard]] bool suits(DeviceKind device) const {
    return !source || source->only_device.value_or(device) == device;
  }

  bool operator==(const Implementation&) const = default;

  std::string name;
  std::optional<Source> source;
};

/// What a user's code was built or run with.
struct Toolchain {
  std::string compiler;
  std::vector<std::string> flags;
  LibraryVersions libraries;  ///< Python, and the array libraries that were imported.

  void list_fields(auto& field) {
    field("compiler", compiler, kNullIfEmpty);
    field("flags", flags);
    field("libraries", libraries);
  }
};

}  // namespace bench
