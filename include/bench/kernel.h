// All that a C++ or CUDA file needs to be an implementation, as in `bench matmul --impl mine.cu`:
//
//   #include <bench/kernel.h>
//
//   BENCH_KERNEL(args) {                       // This part is set-up, and is not timed.
//     const float* x = args.input<float>("x");
//     float* out = args.output<float>("out");
//     const int64_t count = args.size("x");
//     return [=] { square<<<(count + 255) / 256, 256, 0, args.stream()>>>(x, out, count); };
//   }
//
// The first half of this file is the C interface between bench and a shared library, which any
// language can implement. The second half implements it for C++17.
#ifndef BENCH_KERNEL_H
#define BENCH_KERNEL_H

#include <stdint.h>

#define BENCH_KERNEL_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/// An array on the device. An input and an output may have the same name.
struct bench_array {
  const char* name;
  const char* dtype;  ///< As NumPy names it, such as "float32".
  void* data;
  const int64_t* shape;
  const int64_t* strides;  ///< In elements.
  int32_t rank;
  int32_t element_bytes;
  int32_t is_input;  ///< An array that is updated in place is both.
  int32_t is_output;
};

/// A parameter of the case. The two numbers are 0 if it is text.
struct bench_parameter {
  const char* name;
  const char* text;
  int64_t integer;
  double real;
};

/// These stay valid until `bench_run::release` is called.
struct bench_arguments {
  const struct bench_array* arrays;
  const struct bench_parameter* parameters;
  int32_t array_count;
  int32_t parameter_count;
  void* stream;  ///< The cudaStream_t to queue work on; null on the CPU.
  int32_t threads;
};

/// What set-up fills in. It starts as zeros.
struct bench_run {
  const char* (*run)(void* state);  ///< The timed code. Returns null, or else what went wrong.
  void (*release)(void* state);     ///< May be null.
  void* state;
  const char* error;   ///< If set-up failed: why. It need last only until the next call.
  int32_t is_skipped;  ///< The error says that this case is not supported, which is no fault.
};

struct bench_kernel {
  int32_t version;  ///< BENCH_KERNEL_VERSION
  int32_t is_cuda;
  const char* compiler;  ///< For the result. May be null.
  void (*set_up)(const struct bench_arguments* arguments, struct bench_run* run);
};

/// The one function that the library exports.
__attribute__((visibility("default"))) const struct bench_kernel* bench_get_kernel(void);

#ifdef __cplusplus
}

#include <cstdio>
#include <cstring>
#include <exception>
#include <string_view>
#include <type_traits>

#define BENCH_TEXT_OF(x) #x
#define BENCH_TEXT(x) BENCH_TEXT_OF(x)
#if defined(__NVCC__)
#define BENCH_COMPILER                                                                          \
  "nvcc " BENCH_TEXT(__CUDACC_VER_MAJOR__) "." BENCH_TEXT(__CUDACC_VER_MINOR__) "." BENCH_TEXT( \
      __CUDACC_VER_BUILD__)
#elif defined(__clang__)
#define BENCH_COMPILER __VERSION__
#else
#define BENCH_COMPILER "GCC " __VERSION__
#endif

namespace bench::kernel {

#ifdef __CUDACC__
inline constexpr bool kIsCuda = true;
using Stream = cudaStream_t;
inline const char* launch_error() {
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
#else
inline constexpr bool kIsCuda = false;
using Stream = void*;
inline const char* launch_error() { return nullptr; }
#endif

/// The text of the last error.
inline char message[1024];

struct Refusal {
  bool is_skip;
};

/// What the set-up is told. It is cheap to copy, so the timed code may capture it.
class Arguments {
 public:
  explicit Arguments(const bench_arguments* given) : given_(given) {}

  /// `T` must have the array's type. For a 16-bit or complex one, any type of its size will do.
  template <class T>
  [[nodiscard]] const T* input(const char* name) const {
    return typed<T>(array(name, "input", &bench_array::is_input));
  }

  /// This is also how to get an array that is updated in place.
  template <class T>
  [[nodiscard]] T* output(const char* name) const {
    return typed<T>(array(name, "output", &bench_array::is_output));
  }

  /// The length of an array along one axis, and the distance in elements between its entries.
  [[nodiscard]] int64_t shape(const char* name, int axis) const {
    return with_axis(name, axis).shape[axis];
  }
  [[nodiscard]] int64_t stride(const char* name, int axis) const {
    return with_axis(name, axis).strides[axis];
  }

  /// The number of elements in an array.
  [[nodiscard]] int64_t size(const char* name) const {
    const bench_array& found = array(name);
    int64_t count = 1;
    for (int axis = 0; axis < found.rank; ++axis) count *= found.shape[axis];
    return count;
  }

  [[nodiscard]] int64_t integer(const char* name) const { return parameter(name).integer; }
  [[nodiscard]] double real(const char* name) const { return parameter(name).real; }
  [[nodiscard]] std::string_view text(const char* name) const { return parameter(name).text; }

  [[nodiscard]] Stream stream() const { return static_cast<Stream>(given_->stream); }

  /// How many CPU threads the code may use. OpenMP's default is already set to this.
  [[nodiscard]] int threads() const { return given_->threads; }

  /// Ends the set-up of a case that the code does not support.
  [[noreturn]] static void skip(const char* reason) {
    std::snprintf(message, sizeof(message), "%s", reason);
    throw Refusal{true};
  }

 private:
  template <class Item, class Fits>
  static const Item& find(const Item* items, int count, const char* kind, const char* name,
                          Fits fits) {
    for (const Item* item = items; item != items + count; ++item) {
      if (fits(*item) && std::strcmp(item->name, name) == 0) return *item;
    }
    std::snprintf(message, sizeof(message), "no %s is called '%s'; the names are:", kind, name);
    for (const Item* item = items; item != items + count; ++item) {
      const std::size_t used = std::strlen(message);
      if (fits(*item)) std::snprintf(message + used, sizeof(message) - used, " %s", item->name);
    }
    throw Refusal{false};
  }

  const bench_array& array(const char* name, const char* kind = "array",
                           int32_t bench_array::*role = nullptr) const {
    return find(given_->arrays, given_->array_count, kind, name,
                [role](const bench_array& item) { return role == nullptr || item.*role != 0; });
  }

  const bench_parameter& parameter(const char* name) const {
    return find(given_->parameters, given_->parameter_count, "parameter", name,
                [](const bench_parameter&) { return true; });
  }

  const bench_array& with_axis(const char* name, int axis) const {
    const bench_array& found = array(name);
    if (axis >= 0 && axis < found.rank) return found;
    std::snprintf(message, sizeof(message), "%s has %d axes, so no axis %d", name, found.rank,
                  axis);
    throw Refusal{false};
  }

  template <class T>
  static T* typed(const bench_array& found) {
    const bool is_real = std::strstr(found.dtype, "float") != nullptr;
    const bool is_complex = std::strstr(found.dtype, "complex") != nullptr;
    const bool kind_fits = !std::is_arithmetic_v<T> || (is_real && sizeof(T) == 2) ||
                           (!is_complex && is_real == std::is_floating_point_v<T>);
    if (kind_fits && static_cast<int32_t>(sizeof(T)) == found.element_bytes)
      return static_cast<T*>(found.data);
    std::snprintf(message, sizeof(message), "%s is %s, but was asked for as another type",
                  found.name, found.dtype);
    throw Refusal{false};
  }

  const bench_arguments* given_;
};

/// Calls `work`, and returns null or what went wrong. No exception may cross the C interface.
template <class Work>
const char* attempt(const Work& work, int32_t* is_skipped = nullptr) {
  try {
    work();
    return launch_error();
  } catch (const Refusal& refusal) {
    if (is_skipped != nullptr) *is_skipped = refusal.is_skip ? 1 : 0;
  } catch (const std::exception& error) {
    std::snprintf(message, sizeof(message), "it threw an exception: %s", error.what());
  } catch (...) {
    return "it threw something that is not a std::exception";
  }
  return message;
}

/// The timed code: any function that takes no arguments.
struct Timed {
  template <class Function>
  Timed(Function function)
      : filled{[](void* state) { return attempt([=] { (*static_cast<Function*>(state))(); }); },
               [](void* state) { delete static_cast<Function*>(state); },
               new Function(static_cast<Function&&>(function)), nullptr, 0} {}

  bench_run filled;
};

template <Timed (*kSetUp)(Arguments)>
const bench_kernel* describe() {
  static const bench_kernel kernel{
      BENCH_KERNEL_VERSION, kIsCuda ? 1 : 0, BENCH_COMPILER,
      [](const bench_arguments* arguments, bench_run* run) {
        run->error = attempt([=] { *run = kSetUp(Arguments(arguments)).filled; }, &run->is_skipped);
      }};
  return &kernel;
}

}  // namespace bench::kernel

/// Begins the set-up, which returns the timed code. A file has one.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared
#define BENCH_KERNEL(args)                                                                   \
  static bench::kernel::Timed bench_set_up(bench::kernel::Arguments);                        \
  const bench_kernel* bench_get_kernel() { return bench::kernel::describe<bench_set_up>(); } \
  static bench::kernel::Timed bench_set_up([[maybe_unused]] const bench::kernel::Arguments args)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // __cplusplus
#endif  // BENCH_KERNEL_H
