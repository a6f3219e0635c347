// An OpenMP thread that has no work spins for a while before it sleeps, so that it can start the
// next piece at once. This keeps the spinning from taking CPU time that something else needs.
#pragma once

#include <map>
#include <string>

namespace bench::platform {

/// The environment variables that make a new process's threads spin for at most about a
/// millisecond. There are none if the user has set a policy.
///
/// GCC's default can be longer than a time slice. On a busy machine, a thread then uses up its own
/// turn waiting for another that has no CPU, and the other does the same when its turn comes.
std::map<std::string, std::string> brief_spin_variables();

/// Whether the harness's work between samples may use OpenMP's threads. It may not while the code
/// that is being timed has threads of its own, which would find their CPUs taken by spinning ones.
bool may_wake_openmp();
void set_may_wake_openmp(bool may);

}  // namespace bench::platform
