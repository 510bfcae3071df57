#include "formats/sl2vl.hpp"

#include <unordered_map>

#include "formats/scanner.hpp"
#include "formats/table_text.hpp"
#include "support/text.hpp"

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
      : reader_(reader), fabric_(fabric), by_guid_(endpoints_by_guid(fabric)), listed_(fabric.endpoints.size()) {}

  LaneMaps read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      if (line.done() || line.take("#")) continue;
      if (line.take("Switch") || line.take("Channel Adapter") || line.take("Router")) {
        read_header(line);
      } else if (Scanner(line).integer<unsigned>()) {
        read_row(line);
      } else {
        reader_.skip();
      }
    }
    require_complete();
    for (EndpointId id : listed_.ids()) {
      if (!listed_[id])
        reader_.fail(fmt::format("there is no table for {}: is the file truncated?", describe(fabric_, id)));
    }
    return std::move(lanes_);
  }

 private:
  static std::size_t row_of(Port in, Port out) { return std::size_t{in} << 8U | out; }

  void require_complete() const {
    if (open_ == no_id<EndpointId>) return;
    const auto require = [&](Port in, Port out) {
      if (has_row_[row_of(in, out)]) return;
      reader_.fail_at(header_line_,
                      fmt::format("this table has no row from port {} to port {}: is it truncated?", in, out));
    };
    if (fabric_.endpoints[open_].kind != EndpointKind::switch_port0) return require(0, 0);
    const std::vector<Port> ports = connected_ports(fabric_, fabric_.endpoints[open_].at);
    for (Port in : ports) {
      for (Port out : std::span(ports).subspan(1)) require(in, out);
    }
  }

  void read_header(Scanner line) {
    require_complete();
    const auto found = by_guid_.find(line.integer<Guid>(16).value_or(0));
    if (found == by_guid_.end())
      reader_.fail("the fabric has no port with this GUID: is this file from another fabric?");
    open_ = found->second;
    if (listed_[open_]) reader_.fail(fmt::format("{} already has a table", describe(fabric_, open_)));
    listed_[open_] = true;
    header_line_ = reader_.number();
    has_row_.assign(1U << 16U, false);
  }

  void read_row(Scanner line) {
    const auto in = line.integer<Port>();
    const auto out = line.integer<Port>();
    bool sound = in && out && line.take(":") && open_ != no_id<EndpointId>;
    const SlToVl table = SlToVl::from([&](unsigned) {
      const unsigned vl = line.integer<unsigned>().value_or(drop_vl + 1);
      sound = sound && vl <= drop_vl;
      return vl & drop_vl;
    });
    if (!sound || !line.done()) {
      reader_.fail(
          fmt::format("expected 'IN OUT :' and 16 VLs from 0 to 15 under a header, found {}", excerpt(reader_.line())));
    }
    has_row_[row_of(*in, *out)] = true;
    const Endpoint& owner = fabric_.endpoints[open_];
    if (owner.kind != EndpointKind::switch_port0) {
      lanes_.set_source(fabric_, open_, table);
    } else if (*out != 0 && fabric_.socket(owner.at, *in).connected() && fabric_.socket(owner.at, *out).connected()) {
      lanes_.set_turn(fabric_, owner.at, *in, *out, table);
    }
  }

  LineReader& reader_;
  const Fabric& fabric_;
  std::unordered_map<Guid, EndpointId> by_guid_;
  IdVector<EndpointId, bool> listed_;
  LaneMaps lanes_;
  EndpointId open_ = no_id<EndpointId>;
  std::size_t header_line_ = 0;
  std::vector<bool> has_row_;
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
