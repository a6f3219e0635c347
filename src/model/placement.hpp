#pragma once

#include <array>
#include <vector>

#include "json/fields.hpp"
#include "text/names.hpp"

namespace bench {

/// How closely a case's threads were held to its CPUs.
enum class Binding {
  pinned,       ///< Each thread that did the work had a CPU of its own.
  confined,     ///< The threads could move between the CPUs, but not leave them.
  environment,  ///< The user's OpenMP variables decided, and bench moved no thread.
};

template <>
inline constexpr std::array kNames<Binding>{"pinned", "confined", "environment"};

/// Where the threads of a case on the CPU ran.
struct Placement {
  std::vector<int> cpus;  ///< In the order of the threads, of which the first calls the kernel.
  int cores = 0;          ///< How many physical cores those CPUs belong to.
  Binding binding = Binding::confined;

  void list_fields(auto& field) {
    field("cpus", cpus);
    field("cores", cores);
    field("binding", binding);
  }
};

}  // namespace bench
