#include "formats/tables/table_files.hpp"

#include <fmt/format.h>

#include <weft/text.hpp>
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

constexpr char no_sl = sl_count;

// A line stands for all ports of its node. Some dumps of a fabric have only port GUIDs, which are the node's plus the
// port.
std::unordered_map<Guid, std::vector<EndpointId>> endpoints_by_node(const Fabric& fabric) {
  std::unordered_map<Guid, std::vector<EndpointId>> by_guid;
  for (EndpointId id : fabric.endpoints.ids()) {
    const Endpoint& end = fabric.endpoints[id];
    const Guid node = fabric.nodes[end.node].guid;
    by_guid[node].push_back(id);
    if (end.address.port_guid != node) by_guid[end.address.port_guid].push_back(id);
  }
  const auto stated = by_guid;
  for (EndpointId id : fabric.endpoints.ids()) {
    const Endpoint& end = fabric.endpoints[id];
    const Guid likely = end.address.port_guid - end.node_port;
    if (fabric.nodes[end.node].guid == end.address.port_guid && !stated.contains(likely)) by_guid[likely].push_back(id);
  }
  return by_guid;
}

}  // namespace

PathSls read_psl(LineReader& reader, const Fabric& fabric, Provenance& provenance) {
  const auto by_guid = endpoints_by_node(fabric);
  const std::vector<TargetId> by_lid = targets_by_lid(fabric);
  IdVector<EndpointId, std::string> rows(fabric.endpoints.size());
  std::string last_source;
  const std::vector<EndpointId>* sources = nullptr;
  while (reader.next()) {
    Scanner line(reader.line());
    if (!line.rest().starts_with("0x")) {
      if (!line.done() && !line.take("#")) reader.skip();
      continue;
    }
    if (const std::string_view source = line.word(); source != last_source) {
      const auto found = by_guid.find(Scanner(source).integer<Guid>(16).value_or(0));
      if (found == by_guid.end())
        reader.fail(fmt::format("the fabric has no node {}: is this file truncated, or from another fabric or day?",
                                excerpt(source)));
      last_source = source;
      sources = &found->second;
    }
    const auto lid = line.integer<Lid>();
    const auto sl = line.integer<Sl>();
    if (!lid || !sl || *sl >= sl_count || !line.done())
      reader.fail("expected a GUID, a decimal LID and an SL from 0 to 15: is the file truncated?");
    if (by_lid[*lid] == no_id<TargetId>) continue;
    for (EndpointId source : *sources) {
      rows[source].resize(fabric.owner.size(), no_sl);
      const char earlier = std::exchange(
          rows[source][raw(in_plane_of(fabric, fabric.endpoints[source].at, by_lid[*lid]))], static_cast<char>(*sl));
      if (earlier != no_sl && earlier != static_cast<char>(*sl)) {
        reader.fail(fmt::format("this gives SL {} to the path from {} to LID {}, and an earlier line gives it SL {}",
                                *sl, describe(fabric, source), *lid, int{earlier}));
      }
    }
  }
  reader.warn_of_skipped(provenance.warnings);
  std::uint64_t assumed = 0;
  PathSls sls = sls_by_pair(fabric, [&](EndpointId source, std::span<char> row) {
    const std::string listed = std::move(rows[source]);
    for (TargetId target : fabric.owner.ids()) {
      const EndpointId owner = fabric.owner[target];
      const TargetId base = fabric.endpoints[owner].targets.first;
      if (!listed.empty() && listed[raw(target)] != no_sl) {
        row[raw(target)] = listed[raw(target)];
        continue;
      }
      if (owner == source ||
          fabric.switches[fabric.home(target)].piece != fabric.switches[fabric.endpoints[source].at].piece)
        continue;
      if (fabric.is_host(source) && fabric.is_host(owner) && target == base) {
        reader.fail(fmt::format("there is no SL from {} to {}: is the file truncated?", describe(fabric, source),
                                describe(fabric, owner)));
      }
      row[raw(target)] = row[raw(base)];
      ++assumed;
    }
  });
  if (assumed > 0) {
    provenance.knowledge.assume(Part::sls,
                                "unlisted paths of switches have SL 0, and those to a further LID the SL of the first");
    provenance.warnings.push_back(
        fmt::format("{}: {} not listed: those of switches count as SL 0, and a further LID of a host as its first",
                    reader.name(), counted(assumed, "path is", "paths are")));
  }
  return sls;
}

}  // namespace weft
