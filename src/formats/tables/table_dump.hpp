#pragma once

#include <map>

#include <weft/routing.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Forwarding tables as OpenSM's LFT and fdbs dumps, `dump_fts` and `ibroute` list them: by switch GUID and LID.
class TableDump {
 public:
  explicit TableDump(const Fabric& fabric);

  // May be called for several files. Throws InputError if one is damaged or cut short, or is of another fabric.
  void read(LineReader& reader, std::vector<std::string>& warnings);
  // Throws InputError unless every switch has a table. `name` stands for the files.
  void require_whole(const std::string& name) const;

  // Most dumps of a fabric have no LMC. This is the fabric with the blocks of LIDs that the tables deliver to its
  // hosts.
  std::optional<Fabric> fabric_with_lmc() const;
  // For the fabric given at first, or the one above.
  ForwardingTables tables_for(const Fabric& fabric, const std::string& name, Provenance& provenance) const;
  // Those for LIDs that the fabric lacks.
  std::uint64_t stray_entries(const Fabric& fabric) const;

  // Whether a switch has further tables, which only some ports and SLs use. Only the first is read.
  bool has_private_tables() const { return has_private_tables_; }

 private:
  class Parser;

  bool circles(const Fabric& fabric, std::size_t lid) const;

  Port port(SwitchId at, std::size_t lid) const { return lid < ports_[at].size() ? ports_[at][lid] : no_route; }

  const Fabric& fabric_;
  std::vector<TargetId> by_lid_;
  IdVector<SwitchId, std::vector<Port>> ports_;
  IdVector<SwitchId, std::string> places_;  // of each table's header
  bool has_private_tables_ = false;
};

// For tables that Weft wrote or that fit the fabric as it is.
ForwardingTables read_lfts(LineReader& reader, const Fabric& fabric);

}  // namespace weft
