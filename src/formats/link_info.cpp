#include <fmt/format.h>

#include "formats/link_list.hpp"
#include "formats/scanner.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

std::optional<Guid> leading_guid(Scanner& line) {
  return line.rest().starts_with("0x") ? line.integer<Guid>(16) : std::nullopt;
}

// `4X 25.78125 Gbps Active/ LinkUp`.
LinkSpeed read_speed(Scanner text) {
  const auto width = text.integer<std::uint8_t>();
  const bool fdr10 = text.rest().find("FDR10") != std::string_view::npos;
  if (!width || *width == 0 || *width > 12 || !text.take("X")) return {};
  return {*width, fdr10 ? Signalling::fdr10 : signalling_at(parse_real(text.word()).value_or(0))};
}

class LinkInfoReader {
 public:
  explicit LinkInfoReader(LineReader& reader) : reader_(reader), links_(reader) {}

  Cabling read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      if (line.done() || line.take("#")) continue;
      if (line.rest().find("==(") != std::string_view::npos) {
        read_port(line);
      } else if (!read_header(line)) {
        reader_.skip();
      }
    }
    if (awaits_port_) reader_.fail("the last node has no ports: is the file truncated?");
    return links_.finish(false);
  }

 private:
  bool read_header(Scanner line) {
    ListedPort node;
    if (line.take("Switch")) {
      line.take(":");
      node = {"", NodeKind::switch_node, leading_guid(line).value_or(0)};
      if (node.node_guid == 0) return false;
    } else if (line.take("CA:") || line.take("RT:")) {
      node.kind = NodeKind::adapter;
    } else {
      return false;
    }
    node.name = line.rest().substr(0, line.rest().rfind(':'));
    node_ = std::move(node);
    return awaits_port_ = true;
  }

  // `LID PORT[EXTERNAL]`. Without -l, a LID is all that names the far end.
  void read_place(Scanner& line, ListedPort& port, bool by_guid) const {
    port.address = {port.node_guid, Scanner(line.word()).integer<Lid>().value_or(0)};
    port.port = links_.port_number(line.integer<unsigned>());
    line.enclosed('[', ']');
    port.key = by_guid ? fmt::format("0x{:016x}", port.node_guid) : fmt::format("LID {}", port.address.lid);
  }

  void read_port(Scanner line) {
    awaits_port_ = false;
    ListedPort near = node_;
    near.node_guid = leading_guid(line).value_or(near.node_guid);
    const bool by_guid = line.take("\"");
    if (by_guid) {
      const std::string_view own = line.rest().substr(0, line.rest().find("==("));
      near.name = trim(own.substr(0, own.rfind('"')));
      line.take(own.substr(0, own.rfind('"') + 1));
    }
    if (near.node_guid == 0)
      reader_.fail("this port comes before any Switch or CA line: is the start of the file missing?");
    read_place(line, near, by_guid);
    line.take("==(");
    const LinkSpeed speed = read_speed(Scanner(line.rest().substr(0, line.rest().find(")==>"))));
    if (!line.skip_past(")==>") || !line.rest().ends_with(')'))
      reader_.fail("the line stops early: is the file truncated?");
    if (line.take("[")) return links_.add(near, std::nullopt, speed);
    ListedPort far{"", {}, leading_guid(line).value_or(0)};
    read_place(line, far, by_guid);
    line.take("\"");
    far.name = line.rest().substr(0, line.rest().rfind('"'));
    links_.add(near, far, speed);
  }

  LineReader& reader_;
  LinkList links_;
  ListedPort node_;
  bool awaits_port_ = false;
};

}  // namespace

Cabling read_link_info(LineReader& reader) { return LinkInfoReader(reader).read(); }

}  // namespace weft
