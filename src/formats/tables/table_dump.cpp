#include "formats/tables/table_dump.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <weft/text.hpp>
#include "formats/fabric/link_list.hpp"
#include "formats/tables/table_text.hpp"
#include "formats/text/scanner.hpp"

namespace weft {

class TableDump::Parser {
 public:
  Parser(TableDump& dump, LineReader& reader)
      : dump_(dump), fabric_(dump.fabric_), reader_(reader), listed_for_(1U << 16U, no_id<SwitchId>) {}

  void read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      if (line.rest().starts_with("0x")) {
        read_entry(line);
      } else if (line.take("PLFT_NUM:")) {
        in_private_table_ = line.integer<unsigned>() != 0;
      } else if (line.take("Unicast lids")) {
        open_table(line, " guid ", false);
      } else if (line.skip_past("dump_ucast_routes:")) {
        open_table(line, "Switch", true);
      } else if (Scanner footer = line; const auto count = footer.integer<std::size_t>()) {
        footer.rest().ends_with("lids dumped") ? close_table(footer.take("valid") ? count : std::nullopt)
                                               : reader_.skip();
      } else if (!line.done() && !line.take("#") && !line.take("Lid") && !line.take("LID") && !line.take("Port")) {
        reader_.skip();
      }
    }
    require_closed();
    // An fdbs table has no last line of its own, but every one lists the same LIDs.
    if (is_fdbs_ && top_lid_ < lowest_top_lid_ && lowest_top_lid_ != SIZE_MAX) {
      reader_.fail(fmt::format("the last table stops at LID {}, and the others reach LID {}: the file is truncated",
                               top_lid_, lowest_top_lid_));
    }
  }

 private:
  void require_closed() const {
    // ibroute may fail on the block after the last LID, and then prints no count.
    const bool reached_its_end = top_lid_ == stated_top_lid_ && reader_.line_is_terminated();
    if (open_ != no_id<SwitchId> && !is_fdbs_ && !reached_its_end)
      reader_.fail(fmt::format("the table that starts at {} stops without its 'lids dumped' line: it is truncated",
                               dump_.places_[open_]));
  }

  void open_table(Scanner line, std::string_view before_guid, bool is_fdbs) {
    require_closed();
    if (open_ != no_id<SwitchId>) lowest_top_lid_ = std::min(lowest_top_lid_, top_lid_);
    Scanner range = line;
    stated_top_lid_ = range.skip_past("-")
                          ? range.integer<std::size_t>(range.rest().starts_with("0x") ? 16 : 10).value_or(SIZE_MAX)
                          : SIZE_MAX;
    const auto guid = line.skip_past(before_guid) ? line.integer<Guid>(16) : std::nullopt;
    if (!guid) reader_.fail("expected the switch's GUID in this header: is the file truncated?");
    open_ = switch_with_guid(reader_, fabric_, *guid);
    if (!dump_.places_[open_].empty())
      reader_.fail(fmt::format("switch {} already has a table, at {}", describe(fabric_, open_), dump_.places_[open_]));
    dump_.places_[open_] = fmt::format("{}:{}", reader_.name(), reader_.number());
    is_fdbs_ = is_fdbs;
    in_private_table_ = false;
    entries_ = top_lid_ = 0;
  }

  void close_table(std::optional<std::size_t> stated_entries) {
    if (open_ != no_id<SwitchId> && stated_entries && *stated_entries != entries_) {
      fail_damaged(fmt::format("has {} entries, and this line says {}", entries_, *stated_entries));
    }
    open_ = no_id<SwitchId>;
  }

  [[noreturn]] void fail_damaged(const std::string& cause) const {
    reader_.fail(
        fmt::format("the dump is damaged: the table of switch {}, LID {}, {}. That says nothing about the routing; "
                    "dump the tables again",
                    describe(fabric_, open_), fabric_.node(open_).port0.lid, cause));
  }

  void read_entry(Scanner line) {
    const auto lid = line.integer<Lid>(16);
    line.take(":");
    const auto port = line.take("UNREACHABLE") ? no_route : line.integer<Port>();
    if (!lid || !port || (is_fdbs_ && *port != no_route && line.done() && !reader_.line_is_terminated())) {
      reader_.fail(fmt::format("expected a LID and a port, found {}: the dump is damaged or truncated",
                               excerpt(reader_.line())));
    }
    if (open_ == no_id<SwitchId>) reader_.fail("this entry is outside any switch's table: the dump is damaged");
    if (in_private_table_) {
      dump_.has_private_tables_ |= *port != no_route;
      return;
    }
    if (std::exchange(listed_for_[*lid], open_) == open_) fail_damaged(fmt::format("lists LID {} twice", *lid));
    ++entries_;
    top_lid_ = std::max<std::size_t>(top_lid_, *lid);
    if (*port == no_route || *lid == 0 || *lid > highest_lid) return;
    require_same_owner(line, *lid, *port);
    std::vector<Port>& ports = dump_.ports_[open_];
    if (ports.size() <= *lid) ports.resize(*lid + 1U, no_route);
    ports[*lid] = *port;
  }

  void require_same_owner(Scanner line, Lid lid, Port port) const {
    if (dump_.by_lid_[lid] == no_id<TargetId>) return;
    const EndpointId id = fabric_.owner[in_plane_of(fabric_, open_, dump_.by_lid_[lid])];
    const Guid own = fabric_.endpoints[id].address.port_guid;
    const auto guid = line.skip_past("portguid ") ? line.integer<Guid>(16) : std::nullopt;
    const bool other_guid =
        guid && *guid != own && !is_invented(own) && fabric_.endpoints[id].next_plane == no_id<EndpointId>;
    if (!other_guid && (port != 0 || id == fabric_.switches[open_].self)) return;
    reader_.fail(fmt::format(
        "in the fabric, LID {} belongs to {}, and here to {}: the tables are truncated, or from another fabric or "
        "another day",
        lid, describe(fabric_, id), other_guid ? fmt::format("port GUID 0x{:016x}", *guid) : "the switch itself"));
  }

  TableDump& dump_;
  const Fabric& fabric_;
  LineReader& reader_;
  std::vector<SwitchId> listed_for_;
  SwitchId open_ = no_id<SwitchId>;
  bool is_fdbs_ = false;
  bool in_private_table_ = false;
  std::size_t entries_ = 0;
  std::size_t top_lid_ = 0;
  std::size_t stated_top_lid_ = 0;
  std::size_t lowest_top_lid_ = SIZE_MAX;
};

TableDump::TableDump(const Fabric& fabric)
    : fabric_(fabric),
      by_lid_(targets_by_lid(fabric)),
      ports_(fabric.switches.size()),
      places_(fabric.switches.size()) {}

void TableDump::read(LineReader& reader, std::vector<std::string>& warnings) {
  Parser(*this, reader).read();
  reader.warn_of_skipped(warnings);
}

void TableDump::require_whole(const std::string& name) const {
  for (SwitchId at : places_.ids()) {
    if (places_[at].empty())
      throw InputError(fmt::format("{}: there is no table for switch {}: is the dump truncated, or from another day?",
                                   name, describe(fabric_, at)));
  }
}

std::optional<Fabric> TableDump::fabric_with_lmc() const {
  Cabling cabling = cabling_of(fabric_);
  bool widened = false;
  for (Cable& cable : cabling.cables) {
    Address& address = cable.ends[1].address;
    const SwitchId at{raw(cable.ends[0].node)};
    const auto is_further_lid = [&](std::size_t lid) {
      return by_lid_[lid] == no_id<TargetId> && port(at, lid) == cable.ends[0].port;
    };
    for (; address.lid != 0 && address.lmc < highest_lmc && address.lid % (2 * address.lid_count()) == 0;
         ++address.lmc) {
      std::size_t lid = address.lid + address.lid_count();
      while (lid < address.lid + 2 * address.lid_count() && is_further_lid(lid)) ++lid;
      if (lid < address.lid + 2 * address.lid_count()) break;
      widened = true;
    }
  }
  cabling.warnings = fabric_.warnings;
  return widened ? std::optional(build_fabric(std::move(cabling))) : std::nullopt;
}

std::uint64_t TableDump::stray_entries(const Fabric& fabric) const {
  const std::vector<TargetId> by_lid = targets_by_lid(fabric);
  std::uint64_t count = 0;
  for (const std::vector<Port>& ports : ports_) {
    for (std::size_t lid = 1; lid < ports.size(); ++lid)
      count += ports[lid] != no_route && by_lid[lid] == no_id<TargetId> ? 1U : 0U;
  }
  return count;
}

bool TableDump::circles(const Fabric& fabric, std::size_t lid) const {
  IdVector<SwitchId, SwitchId> reached_from(fabric.switches.size(), no_id<SwitchId>);
  for (SwitchId start : reached_from.ids()) {
    for (SwitchId at = start; reached_from[at] == no_id<SwitchId>;) {
      reached_from[at] = start;
      const ChannelId out = fabric.channel_at(at, port(at, lid));
      if (out == no_id<ChannelId>) break;
      at = fabric.heads[out];
      if (reached_from[at] == start) return true;
    }
  }
  return false;
}

ForwardingTables TableDump::tables_for(const Fabric& fabric, const std::string& name, Provenance& provenance) const {
  ForwardingTables tables(fabric);
  const std::vector<TargetId> by_lid = targets_by_lid(fabric);
  std::vector<bool> routed(by_lid.size());
  std::size_t dead_ends = 0;
  for (SwitchId at : ports_.ids()) {
    for (std::size_t lid = 1; lid < ports_[at].size(); ++lid) {
      if (ports_[at][lid] == no_route) continue;
      routed[lid] = true;
      if (by_lid[lid] == no_id<TargetId>) continue;
      tables.set(at, in_plane_of(fabric, at, by_lid[lid]), ports_[at][lid]);
      dead_ends += fabric.socket(at, ports_[at][lid]).connected() ? 0U : 1U;
    }
  }
  std::size_t strangers = 0;
  std::size_t unrouted = 0;
  std::size_t circling = 0;
  for (std::size_t lid = 1; lid < by_lid.size(); ++lid) {
    strangers += routed[lid] && by_lid[lid] == no_id<TargetId> ? 1U : 0U;
    if (circling == 0 && routed[lid] && by_lid[lid] == no_id<TargetId> && circles(fabric, lid)) circling = lid;
    unrouted += !routed[lid] && by_lid[lid] != no_id<TargetId> ? 1U : 0U;
  }
  std::vector<std::string> signs;
  if (strangers > 0)
    signs.push_back(fmt::format("they route {} that the fabric lacks, unchecked", counted(strangers, "LID")));
  if (unrouted > 0) signs.push_back(fmt::format("no switch routes {} of the fabric", counted(unrouted, "LID")));
  if (dead_ends > 0)
    signs.push_back(fmt::format("{} to ports without a cable", counted(dead_ends, "entry leads", "entries lead")));
  if (!signs.empty())
    provenance.warnings.push_back(
        fmt::format("{}: the tables may be from another day than the fabric: {}", name, join(signs, "; ")));
  if (circling != 0) {
    provenance.warnings.push_back(
        fmt::format("{}: the entries for LID {}, which the fabric lacks, form a loop", name, circling));
    provenance.knowledge.assume(Part::tables, "no packet is sent to a LID that the fabric lacks");
  }
  return tables;
}

ForwardingTables read_lfts(LineReader& reader, const Fabric& fabric) {
  TableDump dump(fabric);
  Provenance unused;
  dump.read(reader, unused.warnings);
  dump.require_whole(reader.name());
  return dump.tables_for(fabric, reader.name(), unused);
}

}  // namespace weft
