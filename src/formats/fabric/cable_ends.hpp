#pragma once

// Fabric dumps describe each cable twice, once from each end. This collects the nodes and ends that a reader finds,
// and pairs the ends up, so that every format reports contradictions and missing parts in the same words.

#include <unordered_set>

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

struct CableEnd {
  std::size_t line = 0;
  Plug near;
  std::string far_key;
  Port far_port = 0;
  Guid far_port_guid = 0;  // 0 if not stated
  LinkSpeed speed;
  bool near_guid_stated = false;
  std::uint8_t vls = 0;  // that the near port can carry; 0 if not stated
};

class CableEnds {
 public:
  explicit CableEnds(const LineReader& reader) : reader_(reader) {}

  // For a reader that has gone on: the two calls below then blame this line.
  void blame(std::size_t line) { blamed_ = line; }

  // `key` is what cable ends call the node. Both calls blame the reader's current line.
  NodeId add_node(const std::string& key, Node node);
  void add_end(CableEnd end);

  const Node& node(NodeId id) const { return cabling_.nodes[id]; }
  void set_label(NodeId id, Port port, std::string_view text) { cabling_.nodes[id].set_label(port, text); }
  bool empty() const { return cabling_.nodes.empty(); }
  // The other description of the cable that was added last. Throws like `finish`.
  const CableEnd& opposite_of_last() const { return opposite(ends_.back()); }
  Cabling finish();

 private:
  std::size_t line() const { return blamed_ != 0 ? blamed_ : reader_.number(); }
  [[noreturn]] void fail(std::string_view cause) const { reader_.fail_at(line(), cause); }
  const CableEnd& opposite(const CableEnd& end) const;
  LinkSpeed agreed_speed(const CableEnd& end, const CableEnd& other);
  void claim_port_guid(const Plug& plug, std::size_t line);
  void count_lids(const Address& address);
  std::string label(const Plug& plug) const;

  const LineReader& reader_;
  Cabling cabling_;
  IdVector<NodeId, std::string> keys_;
  IdVector<NodeId, std::size_t> lines_;
  std::unordered_map<std::string, NodeId> node_by_key_;
  std::unordered_map<Guid, NodeId> node_by_guid_;
  std::unordered_map<Guid, std::pair<Plug, std::size_t>> claims_;  // of port GUIDs, each with its line
  std::unordered_set<Guid> guids_of_planes_;
  std::unordered_map<std::uint64_t, std::size_t> end_by_plug_;
  std::vector<CableEnd> ends_;
  std::size_t lids_ = 0;
  std::size_t blamed_ = 0;
  std::size_t disagreements_ = 0;
  std::string first_disagreement_;
};

}  // namespace weft
