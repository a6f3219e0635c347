#include "store/ceilings_json.hpp"

namespace bench::store {

Json ceilings_json(const Ceilings& ceilings) {
  Json json{{"threads", or_null(ceilings.threads)}};
  for (const std::string& key : names_of<Ceiling>())
    json[key] = or_null(ceilings[from_name<Ceiling>(key)]);
  return json;
}

Ceilings ceilings_from(const Node& node) {
  Ceilings ceilings{node["threads"].maybe(&Node::small_count), {}};
  for (const std::string& key : names_of<Ceiling>()) {
    if (const double value = node[key].or_default(&Node::amount); value > 0)
      ceilings.known[from_name<Ceiling>(key)] = value;
  }
  return ceilings;
}

Json bound_json(const Bound& bound) {
  return {{"by", name_of(bound.by)},
          {"share", bound.share},
          {"floor_s", bound.floor_s},
          {"fits_cache", bound.fits_cache}};
}

Bound bound_from(const Node& node) {
  return {node["by"].choice<Limit>(), node["floor_s"].amount(), node["share"].amount(),
          node["fits_cache"].or_default(&Node::flag)};
}

}  // namespace bench::store
