#include "model/energy.hpp"

#include <algorithm>
#include <set>

#include "text/strings.hpp"
#include "text/units.hpp"

namespace bench {
namespace {

using Shares = std::vector<std::pair<std::optional<Consumption>, double>>;

std::optional<Consumption> weighted_sum(const Shares& shares) {
  Consumption sum{.idle_power_w = 0};
  for (const auto& [part, weight] : shares) {
    if (!part) return std::nullopt;
    sum.energy_j += weight * part->energy_j;
    sum.uncertainty_j += weight * part->uncertainty_j;
    sum.mean_power_w += weight * part->mean_power_w;
    if (!part->idle_power_w) sum.idle_power_w.reset();
    if (sum.idle_power_w) *sum.idle_power_w += weight * *part->idle_power_w;
  }
  return shares.empty() ? std::nullopt : std::optional(sum);
}

std::set<DomainKind> measured_kinds(const std::vector<EnergyDomain>& domains) {
  std::set<DomainKind> kinds;
  for (const EnergyDomain& domain : domains) {
    if (domain.used) kinds.insert(domain.kind);
  }
  return kinds;
}

std::vector<double> totals_j(const Energy& energy) {
  if (!energy.rounds_j.empty()) return energy.rounds_j;
  return {energy.total ? energy.total->energy_j : 0};
}

}  // namespace

std::string Energy::scope() const {
  std::vector<std::string> names;
  for (const EnergyDomain& domain : domains) {
    if (domain.used) names.push_back(name_of(domain.kind));
  }
  std::sort(names.begin(), names.end());
  return join(names, "+");
}

std::string Energy::reasons(std::optional<DomainKind> kind) const {
  std::vector<EnergyDomain> asked = domains;
  if (kind) std::erase_if(asked, [&](const EnergyDomain& domain) { return domain.kind != kind; });
  std::vector<std::string> found;
  for (const EnergyDomain& domain : one_for_each_reason(asked)) found.push_back(domain.reason);
  return join(found, "; and ");
}

std::string Energy::overruled_counters() const {
  std::vector<std::string> found;
  for (const EnergyDomain& domain : domains) {
    if (!domain.counter_ratio) continue;
    found.push_back("the counter of " + domain.name + " gave " +
                    format_percent(*domain.counter_ratio) +
                    " of what its power reading did, so the power was summed instead");
  }
  return join(found, "; and ");
}

std::optional<Consumption> total_of(const std::vector<EnergyDomain>& domains,
                                    std::optional<DomainKind> needed) {
  const std::set<DomainKind> kinds = measured_kinds(domains);
  if (needed && !kinds.contains(*needed)) return std::nullopt;
  if (kinds.contains(DomainKind::dram) && !kinds.contains(DomainKind::package)) return std::nullopt;
  Shares shares;
  for (const EnergyDomain& domain : domains) {
    if (kinds.contains(domain.kind)) shares.emplace_back(domain.used, 1);
  }
  return weighted_sum(shares);
}

Energy mean_energy(const std::vector<const Energy*>& rounds) {
  Energy mean = *rounds.back();
  mean.rounds_j.clear();
  for (const Energy* round : rounds) {
    for (const double total_j : totals_j(*round)) mean.rounds_j.push_back(total_j);
  }
  const auto mean_of = [&](const auto& part_of) {
    Shares shares;
    for (const Energy* round : rounds) {
      shares.emplace_back(part_of(*round), static_cast<double>(totals_j(*round).size()) /
                                               static_cast<double>(mean.rounds_j.size()));
    }
    return weighted_sum(shares);
  };
  mean.total = mean_of([&](const Energy& round) {
    return round.scope() == rounds.back()->scope() ? round.total : std::nullopt;
  });
  for (EnergyDomain& domain : mean.domains) {
    domain.used = mean_of([&](const Energy& round) -> std::optional<Consumption> {
      const auto same = std::ranges::find(round.domains, domain.name, &EnergyDomain::name);
      if (same == round.domains.end()) return std::nullopt;
      if (!same->used) domain.reason = same->reason;
      return same->used;
    });
  }
  if (!mean.total) mean.rounds_j.clear();
  return mean;
}

}  // namespace bench
