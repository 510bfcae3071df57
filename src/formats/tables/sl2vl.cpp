// SL-to-VL tables as OpenSM dumps them, which `ibdmchk -d` reads too.

#include "formats/tables/table_files.hpp"

#include <unordered_map>

#include <weft/text.hpp>
#include "formats/tables/table_text.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

class RowWriter {
 public:
  explicit RowWriter(Output& out) : out_(out) {}

  void write(Port in, Port out, SlToVl table) {
    std::string& text = texts_[table.nibbles];
    for (unsigned sl = text.empty() ? 0 : sl_count; sl < sl_count; ++sl) text += fmt::format(" {:<2}", table[sl]);
    out_.print("{:<3} {:<3} :{}\n", in, out, text);
  }

 private:
  Output& out_;
  std::unordered_map<std::uint64_t, std::string> texts_;
};

class Sl2vlReader {
 public:
  Sl2vlReader(LineReader& reader, const Fabric& fabric)
      : reader_(reader),
        fabric_(fabric),
        by_guid_(endpoints_by_guid(fabric)),
        by_lid_(targets_by_lid(fabric)),
        listed_(fabric.endpoints.size()) {}

  LaneMaps read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      if (line.take("# SL2VL table:")) read_query_header(line);
      if (line.done() || reader_.line().starts_with('#')) continue;
      if (line.take("Switch") || line.take("Channel Adapter") || line.take("Router")) {
        read_dump_header(line);
      } else if (line.rest().starts_with("0x")) {
        read_packed_row(line);
      } else if (line.take("ports: in") || Scanner(line).integer<unsigned>()) {
        read_row(line);
      } else {
        reader_.skip();
      }
    }
    for (EndpointId id : listed_.ids()) {
      if (listed_[id].line != 0) require_all_rows(id);
    }
    for (EndpointId id : listed_.ids()) {
      // An adapter's table picks only the VL of its own link, so few who query the switches ask for it.
      if (listed_[id].line == 0 && (!from_queries_ || is_switch(id)))
        reader_.fail(fmt::format("there is no table for {}: is the file truncated?", describe(fabric_, id)));
    }
    return std::move(lanes_);
  }

 private:
  struct Listed {
    std::size_t line = 0;  // of its first header
    std::vector<bool> has_row;
  };

  bool is_switch(EndpointId id) const { return fabric_.endpoints[id].kind == EndpointKind::switch_port0; }
  std::size_t row_of(EndpointId id, Port in, Port out) const {
    return is_switch(id) ? in * (fabric_.switches[fabric_.endpoints[id].at].port_count + 1U) + out : 0;
  }

  void require_all_rows(EndpointId id) const {
    const auto require = [&](Port in, Port out) {
      if (listed_[id].has_row[row_of(id, in, out)]) return;
      reader_.fail_at(listed_[id].line,
                      fmt::format("this table has no row from port {} to port {}: is it truncated?", in, out));
    };
    if (!is_switch(id)) return require(0, 0);
    const std::vector<Port> ports = connected_ports(fabric_, fabric_.endpoints[id].at);
    for (Port in : ports) {
      for (Port out : std::span(ports).subspan(1)) {
        if (in != out || !is_packed_) require(in, out);
      }
    }
  }

  void open(EndpointId id) {
    open_ = id;
    if (listed_[id].line != 0) return;
    const Port last = fabric_.switches[fabric_.endpoints[id].at].port_count;
    listed_[id] = {reader_.number(), std::vector<bool>(row_of(id, last, last) + 1)};
  }

  void read_dump_header(Scanner line) {
    const auto found = by_guid_.find(line.integer<Guid>(16).value_or(0));
    if (found == by_guid_.end())
      reader_.fail("the fabric has no port with this GUID: is this file from another fabric?");
    if (listed_[found->second].line != 0)
      reader_.fail(fmt::format("{} already has a table", describe(fabric_, found->second)));
    open(found->second);
  }

  // smpquery prints one for each output port.
  void read_query_header(Scanner line) {
    const auto lid = line.take("Lid") ? line.integer<Lid>() : std::nullopt;
    if (!lid) reader_.fail("expected 'Lid' and a number: run smpquery sl2vl by LID, not by directed route");
    if (by_lid_[*lid] == no_id<TargetId>)
      reader_.fail(fmt::format("the fabric has no LID {}: is this file from another fabric?", *lid));
    from_queries_ = true;
    open(fabric_.owner[by_lid_[*lid]]);
  }

  // `3 7 : 0 1 ...`, or what is left of `ports: in 3, out 7: | 0| 1|...`.
  void read_row(Scanner line) {
    const auto in = line.integer<Port>();
    line.take(", out");
    const auto out = line.integer<Port>();
    bool sound = in && out && line.take(":") && open_ != no_id<EndpointId>;
    const SlToVl table = SlToVl::from([&](unsigned) {
      line.take("|");
      const unsigned vl = line.integer<unsigned>().value_or(drop_vl + 1);
      sound = sound && vl <= drop_vl;
      return vl & drop_vl;
    });
    line.take("|");
    if (!sound || !line.done()) {
      reader_.fail(
          fmt::format("expected 'IN OUT :' and 16 VLs from 0 to 15 under a header, found {}", excerpt(reader_.line())));
    }
    store(*in, *out, table);
  }

  // ibdiagnet's .slvl: a GUID, the two ports, and 8 bytes of two VLs each.
  void read_packed_row(Scanner line) {
    const Guid guid = line.integer<Guid>(16).value_or(0);
    const auto in = line.integer<Port>();
    const auto out = line.integer<Port>();
    SlToVl table;
    unsigned sl = 0;
    for (; const auto byte = sl < sl_count ? line.integer<std::uint8_t>(16) : std::nullopt; sl += 2) {
      table.set(sl, *byte >> 4U);
      table.set(sl + 1, *byte & 15U);
    }
    if (!in || !out || sl < sl_count || !line.done())
      reader_.fail(fmt::format("expected a GUID, two ports and 8 bytes, found {}", excerpt(reader_.line())));
    from_queries_ = is_packed_ = true;
    const SwitchId at = find_switch(fabric_, guid);
    // An adapter goes by its node's GUID or its port's, and its table picks only the VL of its own link.
    const auto by_port = by_guid_.find(guid);
    if (at == no_id<SwitchId> && by_port == by_guid_.end()) return;
    open(at == no_id<SwitchId> ? by_port->second : fabric_.switches[at].self);
    store(*in, *out, table);
  }

  void store(Port in, Port out, SlToVl table) {
    const SwitchId at = fabric_.endpoints[open_].at;
    const bool of_switch = is_switch(open_);
    if (of_switch && (out == 0 || !fabric_.socket(at, in).connected() || !fabric_.socket(at, out).connected())) return;
    auto has_row = listed_[open_].has_row[row_of(open_, in, out)];
    if (has_row && table != (of_switch ? lanes_.at_turn(at, in, out) : lanes_.at_source(open_))) {
      reader_.fail(
          fmt::format("an earlier line gives {} other VLs from port {} to port {}", describe(fabric_, open_), in, out));
    }
    has_row = true;
    of_switch ? lanes_.set_turn(fabric_, at, in, out, table) : lanes_.set_source(fabric_, open_, table);
  }

  LineReader& reader_;
  const Fabric& fabric_;
  std::unordered_map<Guid, EndpointId> by_guid_;
  std::vector<TargetId> by_lid_;
  IdVector<EndpointId, Listed> listed_;
  LaneMaps lanes_;
  EndpointId open_ = no_id<EndpointId>;
  bool from_queries_ = false;
  bool is_packed_ = false;  // then no row leads back out of the same port
};

}  // namespace

void write_sl2vl(Output& out, const Fabric& fabric, const LaneMaps& lanes) {
  RowWriter rows(out);
  for (EndpointId id : fabric.endpoints.ids()) {
    const Endpoint& end = fabric.endpoints[id];
    const Node& node = fabric.nodes[end.node];
    const char* kind = node.is_switch() ? "Switch" : node.kind == NodeKind::router ? "Router" : "Channel Adapter";
    out.print("{} 0x{:016x}, base LID {}, \"{}\"\n#in out : 0  1  2  3  4  5  6  7  8  9  10 11 12 13 14 15\n", kind,
              end.address.port_guid, end.address.lid, short_name(node));
    if (!node.is_switch()) {
      rows.write(0, 0, lanes.at_source(id));
      continue;
    }
    const std::vector<Port> ports = connected_ports(fabric, end.at);
    for (Port leaving : ports) {
      for (Port in : ports) rows.write(in, leaving, lanes.at_turn(end.at, in, leaving));
    }
  }
}

LaneMaps read_sl2vl(LineReader& reader, const Fabric& fabric) { return Sl2vlReader(reader, fabric).read(); }

}  // namespace weft
