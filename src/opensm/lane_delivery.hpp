#pragma once

// Sees to it that SL-to-VL and arbitration tables arrive as they were proven.
//
// OpenSM keeps a copy of each table, and sends only those that differ from it. The copy starts as zeros and is zeroed
// again before each Set, so a table of zeros looks acknowledged when it never was. Here a copy is marked as unknown
// from the moment that its table is due until the port's answer overwrites it. OpenSM then sends it in every sweep
// until it has arrived.
//
// OpenSM also folds each VL onto those that the port runs now, and raises that number only later in the sweep. So its
// copy of the number is raised while it sends the tables. Packets on a VL that is not yet running are dropped for that
// moment, where folded ones could have deadlocked.

#include <map>
#include <set>

#include <weft/fabric.hpp>

#include "osm.hpp"

namespace weft::opensm {

class LaneDelivery {
 public:
  explicit LaneDelivery(osm_opensm_t& osm) : osm_(osm) {}

  // These four run in this order in each sweep. OpenSM holds its lock for all but the last.
  void begin(unsigned vl_span);
  void expect_sl2vl(osm_physp_t& port, Port in, const ib_slvl_table_t& table);
  void expect_arbitration(osm_physp_t& port, unsigned block, const ib_vl_arb_table_t& table, unsigned length);
  // Where every SL is put on VL 0, for when OpenSM sends nothing. A link that is limited to one VL can use no other
  // table, and may hold one from a manager that is long gone.
  enum class Reset : std::uint8_t { nowhere, on_limited_links, everywhere };
  // Returns the nodes that have not acknowledged all their tables.
  std::set<Guid> finish(Reset reset);

 private:
  using PortKey = std::pair<Guid, Port>;

  struct Table {
    PortKey port;
    ib_net16_t attribute;
    std::uint8_t index;  // the input port, or the block
    std::string bytes;
  };

  osm_physp_t* find(const PortKey& key) const;
  static std::uint8_t* copy_of(osm_physp_t& port, const Table& table);
  void expect(osm_physp_t& port, Table table);
  void mark_unknown(const Table& table) const;
  void send(const Table& table) const;
  void expect_one_lane(Reset reset);

  osm_opensm_t& osm_;
  std::vector<Table> due_;
  // The ports whose copies of each kind of table were watched in the last sweep, and in this one.
  // OpenSM may have made a port anew since.
  std::map<std::pair<PortKey, ib_net16_t>, const osm_physp_t*> watched_;
  std::map<std::pair<PortKey, ib_net16_t>, const osm_physp_t*> watching_;
  std::vector<std::pair<PortKey, std::uint8_t>> raised_;  // with the true OperationalVLs
};

}  // namespace weft::opensm
