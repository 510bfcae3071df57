#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <unordered_map>

#include <weft/text.hpp>
#include "formats/fabric/cable_ends.hpp"
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/ibdiagnet/sections.hpp"

namespace weft {
namespace {

// Slowest first. A port shows several bits, and its fastest counts.
constexpr std::array<std::pair<unsigned, Signalling>, 9> speed_bits{{{1, Signalling::sdr},
                                                                     {2, Signalling::ddr},
                                                                     {4, Signalling::qdr},
                                                                     {0x10000, Signalling::fdr10},
                                                                     {0x100, Signalling::fdr},
                                                                     {0x200, Signalling::edr},
                                                                     {0x400, Signalling::hdr},
                                                                     {0x800, Signalling::ndr},
                                                                     {0x1000000, Signalling::xdr}}};

using PortKey = std::pair<Guid, Port>;

// Sections come in any order, so all are read before any is used.
class DbCsvReader {
 public:
  explicit DbCsvReader(LineReader& reader) : reader_(reader), sections_(reader) {}

  Cabling read() {
    std::set<std::string> seen;
    while (sections_.next_section()) {
      const std::string name = sections_.name();
      seen.insert(name);
      if (name == "NODES") read_nodes();
      if (name == "PORTS") read_ports();
      if (name == "LINKS") read_links();
      if (name == "PORT_HIERARCHY_INFO") read_labels();
      if (name == "AR_INFO") read_adaptive();
    }
    for (const char* name : {"NODES", "PORTS", "LINKS"}) {
      if (!seen.contains(name)) reader_.fail(fmt::format("there is no section {}: is the file truncated?", name));
    }
    std::ranges::stable_sort(ports_, {}, &PortRow::key);
    return assemble();
  }

 private:
  struct PortRow {
    PortKey key;
    Address address;
    LinkSpeed speed;
    std::uint8_t vls;
    bool is_active;
  };

  struct LinkRow {
    std::array<PortKey, 2> ends;
    std::size_t line;
  };

  PortKey port_key(Sections::Column guid, Sections::Column port) const {
    return {sections_.number(guid), static_cast<Port>(sections_.number(port, highest_port))};
  }

  void read_nodes() {
    const auto name = sections_.require("NodeDesc"), ports = sections_.require("NumPorts");
    const auto type = sections_.require("NodeType"), guid = sections_.require("NodeGUID");
    const auto port_guid = sections_.find("PortGUID"), system = sections_.find("SystemImageGUID");
    const auto vendor = sections_.find("VendorID"), device = sections_.find("DeviceID");
    while (sections_.next_row()) {
      if (nodes_.size() == highest_lid)
        reader_.fail(fmt::format("more nodes than the limit of {} LIDs in a subnet", grouped(highest_lid)));
      constexpr std::array kinds{NodeKind::adapter, NodeKind::adapter, NodeKind::switch_node, NodeKind::router};
      Node node{.kind = kinds.at(sections_.number(type, kinds.size() - 1)),
                .guid = sections_.number(guid),
                .name = sections_.row().text(name),
                .port_count = static_cast<Port>(sections_.number(ports, highest_port)),
                .system_guid = sections_.number_or_zero(system),
                .vendor = static_cast<std::uint32_t>(sections_.number_or_zero(vendor)),
                .device = static_cast<std::uint16_t>(sections_.number_or_zero(device))};
      if (node.is_switch()) node.port0.port_guid = sections_.number_or_zero(port_guid);
      nodes_.emplace_back(std::move(node), reader_.number());
    }
  }

  void read_ports() {
    const auto guid = sections_.require("NodeGuid"), port = sections_.require("PortNum");
    const auto port_guid = sections_.require("PortGuid"), lid = sections_.require("LID"), lmc = sections_.find("LMC");
    const auto width = sections_.find("LinkWidthActv"), rate = sections_.find("LinkSpeedActv");
    const auto state = sections_.find("PortState"), running = sections_.find("OpVLs"), most = sections_.find("VLCap");
    while (sections_.next_row()) {
      const auto small = [&](Sections::Column column) {
        return static_cast<unsigned>(sections_.number_or_zero(column));
      };
      LinkSpeed speed = link_speed_from_masks(small(width), 0, 0);
      for (const auto& [bit, signalling] : speed_bits) {
        if ((small(rate) & bit) != 0) speed.signalling = signalling;
      }
      const Address address{sections_.number_or_zero(port_guid),
                            static_cast<Lid>(small(lid) > highest_lid ? 0 : small(lid)),
                            static_cast<std::uint8_t>(small(lmc) == 0 ? 0 : sections_.number(lmc, highest_lmc))};
      constexpr unsigned active = 4;
      ports_.push_back({port_key(guid, port), address, speed, vls_of_code(small(small(running) == 0 ? most : running)),
                        !state || small(state) == active});
    }
  }

  void read_links() {
    const auto one = sections_.require("NodeGuid1"), one_port = sections_.require("PortNum1");
    const auto other = sections_.require("NodeGuid2"), other_port = sections_.require("PortNum2");
    while (sections_.next_row()) {
      LinkRow& link =
          links_.emplace_back(LinkRow{{port_key(one, one_port), port_key(other, other_port)}, reader_.number()});
      std::ranges::sort(link.ends);
    }
  }

  void read_labels() {
    const auto guid = sections_.find("NodeGUID"), port = sections_.find("PortNum"), label = sections_.find("Label");
    while (guid && port && sections_.next_row())
      labels_.emplace_back(port_key(guid, port), sections_.row()[label].substr(0, 64));
  }

  void read_adaptive() {
    const auto guid = sections_.require("NodeGUID"), enabled = sections_.require("e");
    const auto by_sl = sections_.find("by_sl_en"), mask = sections_.find("enable_by_sl_mask");
    const auto can_hash = sections_.find("is_hbf_supported"), heals = sections_.find("fr_enabled");
    const auto hashes_by_sl = sections_.find("by_sl_hbf_en"), hash_mask = sections_.find("enable_by_sl_mask_hbf");
    const auto value = [&](Sections::Column column) { return parse_number(sections_.row()[column]); };
    // A mask counts only where its flag says so. Without the flag, 0 may as well stand for a mask that is not in use.
    const auto sls = [&](Sections::Column flag, Sections::Column bits) {
      const bool counts = value(bits) && value(flag).value_or(*value(bits)) != 0;
      return counts ? static_cast<std::uint16_t>(*value(bits)) : std::uint16_t{UINT16_MAX};
    };
    while (sections_.next_row()) {
      if (!value(enabled)) continue;
      Adaptivity& state = adaptive_[sections_.number(guid)];
      if (value(enabled) != 0U) state.adaptive_sls = sls(by_sl, mask) == 0 ? UINT16_MAX : sls(by_sl, mask);
      if (value(can_hash).value_or(value(hashes_by_sl).value_or(0) | value(hash_mask).value_or(0)) != 0)
        state.hashed_sls = sls(hashes_by_sl, hash_mask);
      state.self_heals = value(heals).value_or(0) != 0;
    }
  }

  const PortRow& port_row(const PortKey& key, std::size_t line) const {
    const auto found = std::ranges::lower_bound(ports_, key, {}, &PortRow::key);
    if (found == ports_.end() || found->key != key)
      reader_.fail_at(line,
                      fmt::format("the section PORTS has no row for port {} of {}", key.second, guid_text(key.first)));
    return *found;
  }

  Cabling assemble() {
    std::unordered_map<Guid, NodeId> ids;
    for (const auto& [node, line] : nodes_) ids.emplace(node.guid, id_at<NodeId>(ids.size()));
    for (const auto& [key, label] : labels_) {
      if (ids.contains(key.first)) nodes_[raw(ids[key.first])].first.set_label(key.second, label);
    }
    CableEnds ends(reader_);
    for (auto& [node, line] : nodes_) {
      if (node.is_switch()) node.port0 = port_row({node.guid, 0}, line).address;
      if (node.is_switch() && node.port0.port_guid == 0) node.port0.port_guid = node.guid;
      if (adaptive_.contains(node.guid)) node.adaptivity = adaptive_[node.guid];
      ends.blame(line);
      const std::string key = guid_text(node.guid);
      ends.add_node(key, std::move(node));
    }
    std::set<std::array<PortKey, 2>> listed;
    std::size_t inactive = 0;
    for (const auto& [pair, line] : links_) {
      if (!listed.insert(pair).second) continue;
      ends.blame(line);
      for (const auto& [near, far] : {std::pair(pair[0], pair[1]), {pair[1], pair[0]}}) {
        if (!ids.contains(near.first) || near.second == 0)
          reader_.fail_at(
              line, fmt::format("the section NODES has no {} with a port {}", guid_text(near.first), near.second));
        const PortRow& row = port_row(near, line);
        const bool on_switch = ends.node(ids[near.first]).is_switch();
        ends.add_end({0,
                      {ids[near.first], near.second, on_switch ? Address{} : row.address},
                      guid_text(far.first),
                      far.second,
                      0,
                      row.speed,
                      !on_switch,
                      row.vls});
      }
      inactive += port_row(pair[0], line).is_active && port_row(pair[1], line).is_active ? 0U : 1U;
    }
    ends.blame(0);
    Cabling cabling = ends.finish();
    cabling.inactive_cables = inactive;
    if (inactive > 0) {
      cabling.warnings.push_back(fmt::format("{}: {} up but not active, and so carried no data", reader_.name(),
                                             counted(inactive, "link was", "links were")));
    }
    return cabling;
  }

  LineReader& reader_;
  Sections sections_;
  std::vector<std::pair<Node, std::size_t>> nodes_;  // each with its line
  std::vector<PortRow> ports_;
  std::vector<LinkRow> links_;
  std::vector<std::pair<PortKey, std::string>> labels_;
  std::unordered_map<Guid, Adaptivity> adaptive_;
};

}  // namespace

Cabling read_db_csv(LineReader& reader) { return DbCsvReader(reader).read(); }

std::pair<unsigned, unsigned> db_csv_masks(LinkSpeed speed) {
  std::pair<unsigned, unsigned> masks;
  for (unsigned bit = 1; bit <= 16; bit *= 2) {
    if (link_speed_from_masks(bit, 0, 0).width == speed.width) masks.first = bit;
  }
  for (const auto& [bit, signalling] : speed_bits) {
    if (signalling == speed.signalling) masks.second = bit;
  }
  return masks;
}

}  // namespace weft
