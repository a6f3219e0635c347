// Every `Array`, and all the memory that a device allocates, lies between two bands of a known
// byte. They show whether something has written just outside it.
#pragma once

#include <cstddef>

namespace bench {

#ifdef __SANITIZE_ADDRESS__
// AddressSanitizer has bands of its own, which also catch reads, and ours would hide faults from
// it.
inline constexpr std::size_t kGuardBytes = 0;
#else
inline constexpr std::size_t kGuardBytes = 256;
#endif

inline constexpr std::byte kGuardByte{0xC3};

}  // namespace bench
