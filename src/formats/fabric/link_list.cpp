#include "formats/fabric/link_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <weft/text.hpp>
#include "fabric/names.hpp"
#include "formats/fabric/cable_ends.hpp"

namespace weft {

Port LinkList::port_number(std::optional<unsigned> number) const {
  if (!number) reader_.fail("expected a port number: is the file truncated?");
  if (*number == 0 || *number > highest_port)
    reader_.fail(fmt::format("a port number must be from 1 to the limit of {}, not {}", highest_port, *number));
  return static_cast<Port>(*number);
}

std::uint32_t LinkList::note_node(const ListedPort& port, bool is_near, std::size_t line) {
  const auto [entry, is_new] = numbers_.emplace(port.key, nodes_.size());
  if (is_new && nodes_.size() == highest_lid)
    reader_.fail_at(line, fmt::format("more nodes than the limit of {} LIDs in a subnet", grouped(highest_lid)));
  if (is_new) nodes_.push_back({port, line});
  Listed& node = nodes_[entry->second];
  const Port ports = std::max({node.first.port_count, port.port_count, port.port});
  if (is_near && node.own_lines++ == 0) {
    node.first = port;
    node.line = line;
  }
  node.details.set_label(port.port, port.label);
  if (port.could_be.known()) node.details.could_be.emplace_back(port.port, port.could_be);
  // Keyed by description, the ports of one adapter come with a GUID each.
  const bool same_adapter = node.first.kind == NodeKind::adapter && port.kind == NodeKind::adapter &&
                            !port.key.starts_with("LID") && node.first.port != port.port;
  if (is_near && node.first.node_guid != port.node_guid && !same_adapter) {
    reader_.fail_at(
        line,
        fmt::format(
            "line {} gives {} to another node, so the links to it are ambiguous; use iblinkinfo -l or ibnetdiscover",
            node.line, port.key));
  }
  node.one_address = node.one_address && (!is_near || node.first.address == port.address);
  node.first.port_count = ports;
  return entry->second;
}

void LinkList::add(const ListedPort& near, const std::optional<ListedPort>& far, LinkSpeed speed) {
  constexpr std::size_t most_lines = 1'000'000;
  if (lines_.size() == most_lines) reader_.fail(fmt::format("more than the limit of {} ports", grouped(most_lines)));
  lines_.push_back({near, far, speed, reader_.number()});
}

// A node's lines come in the order of its ports.
void LinkList::number_labels(std::vector<std::string>& warnings) {
  std::map<std::string, std::map<std::string, Port>> numbers;
  const auto settle = [&](ListedPort& port, std::size_t line) {
    if (port.label.empty()) return;
    std::map<std::string, Port>& own = numbers[port.key];
    if (own.size() == highest_port && !own.contains(port.label))
      reader_.fail_at(line, fmt::format("a node has more than the limit of {} ports", highest_port));
    port.port = own.emplace(port.label, static_cast<Port>(own.size() + 1)).first->second;
  };
  for (Line& line : lines_) settle(line.near, line.number);
  for (Line& line : lines_) {
    if (line.far) settle(*line.far, line.number);
  }
  if (!numbers.empty())
    warnings.push_back(reader_.name() + ": the ports have only labels, so they are numbered in the order of the file");
}

void LinkList::note_line(const Line& line) {
  const auto& [near, far, speed, number] = line;
  const std::uint32_t own = note_node(near, true, number);
  if (!far) return;
  const auto [earlier, is_new] =
      ends_.emplace(std::pair(own, near.port),
                    End{note_node(*far, false, number), far->port, near.address, far->address, speed, number});
  if (!is_new)
    reader_.fail_at(number, fmt::format("port {} of {} is described twice, first on line {}", near.port, near.key,
                                        earlier->second.line));
}

void LinkList::require_more_than_one_switch() const {
  const auto is_unlisted_switch = [](const Listed& node) {
    return node.own_lines == 0 && node.first.kind == NodeKind::switch_node;
  };
  const auto other = std::ranges::find_if(nodes_, is_unlisted_switch);
  if (other != nodes_.end() && std::ranges::count_if(nodes_, &Listed::own_lines) == 1)
    reader_.fail_at(other->line, fmt::format("this leads to the switch {}, and the file lists only one: it is from "
                                             "iblinkinfo -S, or truncated. Dump the whole fabric",
                                             excerpt(other->first.name)));
}

// Only a switch has one address for several ports, whatever the file calls it.
void LinkList::settle_kinds() {
  for (Listed& node : nodes_) {
    node.kind_stated = node.first.kind.has_value();
    const bool has_planes = node.details.port_labels.size() > 1 && is_pci_label(node.details.port_labels[1]);
    const bool like_switch = node.own_lines > 1 && node.one_address && !has_planes &&
                             (node.first.address.lid != 0 || node.first.port_count > 2 || !node.kind_stated);
    if (like_switch || node.first.port_count > 4) node.first.kind = NodeKind::switch_node;
    if (!node.first.kind) node.first.kind = node.first.port_count > 2 ? NodeKind::switch_node : NodeKind::adapter;
  }
}

void LinkList::add_unlisted_ends(bool may_list_once, std::vector<std::string>& warnings) {
  const auto is_mirrored = [&](const auto& entry) {
    return ends_.contains({entry.second.far_node, entry.second.far_port});
  };
  const bool once = may_list_once && std::none_of(ends_.begin(), ends_.end(), is_mirrored);
  // A format that says what each node is has lines for adapters too, unless it is cut short.
  const bool switches_only = std::all_of(nodes_.begin(), nodes_.end(), [](const Listed& node) {
    return node.own_lines == 0 ? !node.kind_stated : node.first.kind == NodeKind::switch_node;
  });
  if (!once && !switches_only) return;
  const std::size_t listed = ends_.size();
  bool invented = false;
  for (const auto& [near, end] : decltype(ends_)(ends_)) {
    Listed& far = nodes_[end.far_node];
    if (!once && (far.own_lines > 0 || far.first.kind == NodeKind::switch_node)) continue;
    if (far.first.node_guid == 0) {
      const Lid lid = far.first.address.lid;
      // Adapters without a LID count down from the top, where no unicast LID is.
      far.first.node_guid = invented_guids + (lid != 0 && lid <= highest_lid ? lid : 0xffff - end.far_node);
      far.first.address.port_guid = far.first.node_guid;
      invented = true;
    }
    ends_.insert(
        {{end.far_node, end.far_port},
         {near.first, near.second, once ? end.far_address : far.first.address, end.near_address, end.speed, end.line}});
    ++far.own_lines;
  }
  if (ends_.size() == listed) return;
  warnings.push_back(
      once ? reader_.name() + ": each cable is listed from one end only, so a file cut short would go unnoticed"
           : fmt::format("{}: adapters are listed only from their switches, so {}a file cut short may go unnoticed",
                         reader_.name(), invented ? "their GUIDs are made up, and " : ""));
}

Cabling LinkList::finish(bool may_list_once) {
  std::vector<std::string> warnings;
  number_labels(warnings);
  for (const Line& line : lines_) note_line(line);
  settle_kinds();
  require_more_than_one_switch();
  add_unlisted_ends(may_list_once, warnings);
  CableEnds cables(reader_);
  std::vector<NodeId> ids;
  for (const Listed& node : nodes_) {
    const ListedPort& own = node.first;
    cables.blame(node.line);
    Node whole = node.details;
    std::tie(whole.kind, whole.guid, whole.name, whole.port_count) =
        std::tuple(own.kind.value_or(NodeKind::adapter), own.node_guid, own.name, own.port_count);
    if (whole.is_switch()) whole.port0 = own.address;
    ids.push_back(node.own_lines == 0 ? no_id<NodeId> : cables.add_node(own.key, std::move(whole)));
  }
  for (const auto& [near, end] : ends_) {
    cables.blame(end.line);
    cables.add_end({0,
                    {ids[near.first], near.second, end.near_address},
                    nodes_[end.far_node].first.key,
                    end.far_port,
                    end.far_address.port_guid,
                    end.speed,
                    nodes_[near.first].first.kind != NodeKind::switch_node});
  }
  cables.blame(0);
  Cabling cabling = cables.finish();
  cabling.warnings.insert(cabling.warnings.end(), warnings.begin(), warnings.end());
  return cabling;
}

}  // namespace weft
