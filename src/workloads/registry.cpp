#include "workloads/registry.hpp"

#include <set>

#include "workloads/cnn/cnn.hpp"
#include "workloads/curvature/curvature.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/precoding/precoding.hpp"
#include "workloads/spikes/spikes.hpp"

namespace bench::workloads {

Workloads built_in() {
  return {
      std::make_shared<Decay>(),     std::make_shared<Spikes>(), std::make_shared<Precoding>(),
      std::make_shared<Curvature>(), std::make_shared<Matmul>(), std::make_shared<cnn::Cnn>(),
  };
}

Workloads combined(Workloads first, const Workloads& own) {
  first.insert(first.end(), own.begin(), own.end());
  std::set<std::string> names;
  for (const auto& workload : first) {
    if (workload == nullptr) throw InputError("one of the workloads given to bench::main is null");
    const std::string name = workload->describe().name;
    if (name.empty() || name.starts_with('-'))
      throw InputError("a workload cannot be called '" + name + "', since its name is its command");
    if (!names.insert(name).second)
      throw InputError("two workloads are called " + name +
                       "; give yours another name in its describe()");
  }
  return first;
}

}  // namespace bench::workloads
