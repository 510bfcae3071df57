#include "formats/fabric/cable_ends.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <weft/text.hpp>

namespace weft {
namespace {

std::uint64_t plug_key(NodeId node, Port port) { return std::uint64_t{raw(node)} << 8U | port; }

}  // namespace

std::string CableEnds::label(const Plug& plug) const {
  return fmt::format("port {} of {}", plug.port, excerpt(keys_[plug.node]));
}

NodeId CableEnds::add_node(const std::string& key, Node node) {
  const NodeId id = id_at<NodeId>(cabling_.nodes.size());
  if (const auto [earlier, fresh] = node_by_guid_.emplace(node.guid, id); !fresh) {
    fail(fmt::format("repeated GUID 0x{:016x}: the node on line {} has it too", node.guid, lines_[earlier->second]));
  }
  if (const auto [earlier, fresh] = node_by_key_.emplace(key, id); !fresh) {
    fail(fmt::format("repeated node {}: line {} defines it too", excerpt(key), lines_[earlier->second]));
  }
  if (raw(id) >= highest_lid) {
    fail(fmt::format("more nodes than the limit of {} LIDs in a subnet", grouped(highest_lid)));
  }
  if (node.is_switch()) {
    claim_port_guid({id, 0, node.port0}, line());
    count_lids(node.port0);
  }
  keys_.add(key);
  lines_.add(line());
  return cabling_.nodes.add(std::move(node));
}

// The planes of an adapter's port may share their GUID, and then share their LID too.
void CableEnds::claim_port_guid(const Plug& plug, std::size_t line) {
  const Guid guid = plug.address.port_guid;
  const auto [entry, is_fresh] = claims_.try_emplace(guid, plug, line);
  const auto& [earlier, its_line] = entry->second;
  if (is_fresh) return;
  if (earlier.node != plug.node || earlier.address != plug.address || plug.address.lid == 0)
    reader_.fail_at(line, fmt::format("repeated port GUID 0x{:016x}: the port on line {} has it too", guid, its_line));
  guids_of_planes_.insert(guid);
}

void CableEnds::count_lids(const Address& address) {
  lids_ += address.lid_count();
  if (lids_ > highest_lid) {
    fail(fmt::format("the fabric needs more than the limit of {} LIDs in a subnet", grouped(highest_lid)));
  }
}

void CableEnds::add_end(CableEnd end) {
  const Node& owner = cabling_.nodes[end.near.node];
  end.line = line();
  if (end.near.port > owner.port_count) {
    fail(fmt::format("{} does not exist: line {} gives the node {}", label(end.near), lines_[end.near.node],
                     counted(owner.port_count, "port")));
  }
  if (const auto [earlier, fresh] = end_by_plug_.emplace(plug_key(end.near.node, end.near.port), ends_.size());
      !fresh) {
    fail(fmt::format("{} is described twice, first on line {}", label(end.near), ends_[earlier->second].line));
  }
  if (!owner.is_switch()) {
    if (end.near_guid_stated) claim_port_guid(end.near, end.line);
    count_lids(end.near.address);
  }
  ends_.push_back(std::move(end));
}

const CableEnd& CableEnds::opposite(const CableEnd& end) const {
  const auto fail_with = [&](std::string_view cause) {
    reader_.fail_at(end.line, fmt::format("{} leads to port {} of {}, {}", label(end.near), end.far_port,
                                          excerpt(end.far_key), cause));
  };
  const auto far_node = node_by_key_.find(end.far_key);
  if (far_node == node_by_key_.end()) fail_with("but no such node is defined: is the file truncated?");
  const auto found = end_by_plug_.find(plug_key(far_node->second, end.far_port));
  if (found == end_by_plug_.end()) {
    fail_with(fmt::format("but that node (line {}) has no cable there: the two ends disagree, or the file is truncated",
                          lines_[far_node->second]));
  }
  const CableEnd& other = ends_[found->second];
  if (&other == &end) fail_with("which is the same port");
  if (other.far_key != keys_[end.near.node] || other.far_port != end.near.port) {
    fail_with(fmt::format("but the two ends disagree: line {} says that port leads to port {} of {}", other.line,
                          other.far_port, excerpt(other.far_key)));
  }
  if (end.far_port_guid != 0 && other.near_guid_stated && end.far_port_guid != other.near.address.port_guid) {
    fail_with(fmt::format("but the two ends disagree on its port GUID: 0x{:016x} here, 0x{:016x} on line {}",
                          end.far_port_guid, other.near.address.port_guid, other.line));
  }
  return other;
}

LinkSpeed CableEnds::agreed_speed(const CableEnd& end, const CableEnd& other) {
  if (!end.speed.known() || !other.speed.known()) return end.speed.known() ? end.speed : other.speed;
  const auto [slower, faster] = std::minmax(end.speed.signalling, other.speed.signalling);
  // FDR10 is a vendor's extension, which reads as QDR from a port that was not asked for it.
  const bool same = slower == faster || (slower == Signalling::qdr && faster == Signalling::fdr10);
  if ((!same || end.speed.width != other.speed.width) && disagreements_++ == 0) {
    first_disagreement_ =
        fmt::format("{}:{}: the two ends disagree on the speed of {}: {} here, {} on line {}", reader_.name(), end.line,
                    label(end.near), to_string(end.speed), to_string(other.speed), other.line);
  }
  if (same) return {std::min(end.speed.width, other.speed.width), faster};
  return gigabits_per_second(end.speed) < gigabits_per_second(other.speed) ? end.speed : other.speed;
}

Cabling CableEnds::finish() {
  // An adapter port that does not state its GUID may have it stated from the far end; else the reader's guess stands.
  for (CableEnd& end : ends_) {
    const CableEnd& other = opposite(end);
    if (end.near_guid_stated || cabling_.nodes[end.near.node].is_switch()) continue;
    if (other.far_port_guid != 0) end.near.address.port_guid = other.far_port_guid;
    claim_port_guid(end.near, end.line);
  }
  for (const CableEnd& end : ends_) {
    const CableEnd& other = opposite(end);
    const auto [fewer, more] = std::minmax(end.vls, other.vls);
    if (&end < &other)
      cabling_.cables.push_back({{end.near, other.near}, agreed_speed(end, other), fewer == 0 ? more : fewer});
  }
  // Weft's own files tell endpoints by their GUIDs.
  for (Cable& cable : cabling_.cables) {
    for (Plug& plug : cable.ends) {
      if (guids_of_planes_.contains(plug.address.port_guid)) plug.address.port_guid ^= Guid{plug.port - 1U} << 56U;
    }
  }
  if (disagreements_ > 0) {
    cabling_.warnings.push_back(fmt::format(
        "{}{}. Weft takes the slower", first_disagreement_,
        disagreements_ == 1 ? "" : fmt::format(", and so do those of {}", counted(disagreements_ - 1, "more cable"))));
  }
  if (std::none_of(cabling_.nodes.begin(), cabling_.nodes.end(), [](const Node& node) { return node.is_switch(); })) {
    fail("the fabric has no switch, so there is nothing to route");
  }
  reader_.warn_of_skipped(cabling_.warnings);
  return std::move(cabling_);
}

}  // namespace weft
