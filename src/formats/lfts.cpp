#include "formats/lfts.hpp"

#include "formats/scanner.hpp"
#include "formats/table_text.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

class LftsReader {
 public:
  LftsReader(LineReader& reader, const Fabric& fabric)
      : reader_(reader),
        fabric_(fabric),
        by_lid_(targets_by_lid(fabric)),
        tables_(fabric),
        header_line_(fabric.switches.size()),
        listed_for_(fabric.owner.size(), no_id<SwitchId>) {}

  ForwardingTables read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      if (line.rest().starts_with("0x")) {
        read_entry(line);
      } else if (line.take("Unicast lids")) {
        read_header(line);
      } else if (line.integer<unsigned>() && line.skip_past("lids dumped")) {
        open_ = no_id<SwitchId>;
      } else if (!line.done() && !line.take("#") && !line.take("Lid") && !line.take("Port")) {
        reader_.fail(fmt::format("{} is not a line of a forwarding table", excerpt(reader_.line())));
      }
    }
    require_closed();
    for (SwitchId at : header_line_.ids()) {
      if (header_line_[at] != 0) continue;
      reader_.fail(fmt::format("there is no table for switch {}: is the file truncated?", describe(fabric_, at)));
    }
    return std::move(tables_);
  }

 private:
  void require_closed() const {
    if (open_ == no_id<SwitchId>) return;
    reader_.fail(fmt::format("the table that starts on line {} stops without its 'lids dumped' line: it is truncated",
                             header_line_[open_]));
  }

  void read_header(Scanner line) {
    require_closed();
    const auto guid = line.skip_past(" guid ") ? line.integer<Guid>(16) : std::nullopt;
    if (!guid) reader_.fail("expected the switch's GUID in this header");
    open_ = switch_with_guid(reader_, fabric_, *guid);
    if (const std::size_t earlier = std::exchange(header_line_[open_], reader_.number()); earlier != 0) {
      reader_.fail(fmt::format("switch {} already has a table, on line {}", describe(fabric_, open_), earlier));
    }
  }

  void read_entry(Scanner line) {
    const auto lid = line.integer<Lid>(16);
    const auto port = line.integer<Port>();
    if (!lid || !port) reader_.fail(fmt::format("expected a LID and a port, found {}", excerpt(reader_.line())));
    if (open_ == no_id<SwitchId>) reader_.fail("this entry is outside any switch's table");
    const TargetId target = by_lid_[*lid];
    const auto guid = line.skip_past("portguid ") ? line.integer<Guid>(16) : std::nullopt;
    if (guid && (target == no_id<TargetId> || *guid != fabric_.endpoints[fabric_.owner[target]].address.port_guid)) {
      reader_.fail(
          fmt::format("in the fabric, LID {} does not belong to port GUID 0x{:016x}: the tables are truncated, "
                      "or from another fabric or another day",
                      *lid, *guid));
    }
    if (target == no_id<TargetId>) return;
    if (std::exchange(listed_for_[target], open_) == open_) {
      reader_.fail(fmt::format("LID {} is listed twice in this table: the dump is damaged", *lid));
    }
    tables_.set(open_, target, *port);
  }

  LineReader& reader_;
  const Fabric& fabric_;
  std::vector<TargetId> by_lid_;
  ForwardingTables tables_;
  IdVector<SwitchId, std::size_t> header_line_;
  IdVector<TargetId, SwitchId> listed_for_;
  SwitchId open_ = no_id<SwitchId>;
};

}  // namespace

void write_lfts(Output& out, const Fabric& fabric, const ForwardingTables& tables) {
  const Lid top = fabric.lid(targets_in_lid_order(fabric).back());
  EntryLines lines(fabric, [&](TargetId target) {
    return std::pair(fmt::format("0x{:04x} ", fabric.lid(target)),
                     fmt::format(" # portguid 0x{:016x}", fabric.endpoints[fabric.owner[target]].address.port_guid));
  });
  for (SwitchId at : fabric.switches.ids()) {
    const Node& node = fabric.node(at);
    out.print("Unicast lids [0-{}] of switch Lid {} guid 0x{:016x} ('{}'):\n", top, node.port0.lid, node.guid,
              short_name(node));
    lines.write(out, tables, at);
    out.print("{} lids dumped\n", top);
  }
}

ForwardingTables read_lfts(LineReader& reader, const Fabric& fabric) { return LftsReader(reader, fabric).read(); }

}  // namespace weft
