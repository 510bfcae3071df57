#include <fmt/format.h>

#include <weft/text.hpp>
#include "formats/fabric/link_list.hpp"
#include "formats/text/scanner.hpp"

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

// `(Could be 4X Could be 53.125 Gbps)`. Unknown if it could be no faster.
LinkSpeed fastest_of(LinkSpeed speed, Scanner remark) {
  LinkSpeed fastest = speed;
  while (remark.skip_past("Could be")) {
    const std::string_view word = remark.word();
    if (word.starts_with("FDR10")) {
      fastest.signalling = Signalling::fdr10;
    } else if (word.find('X') != std::string_view::npos) {
      fastest.width = Scanner(word).integer<std::uint8_t>().value_or(speed.width);
    } else {
      fastest.signalling = signalling_at(parse_real(word).value_or(0));
    }
  }
  return gigabits_per_second(fastest) > gigabits_per_second(speed) ? fastest : LinkSpeed{};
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
    Cabling cabling = links_.finish(false);
    if (silent_ports_ > 0) {
      cabling.warnings.push_back(fmt::format("{}:{}: left out {} whose link is up but whose far end does not answer",
                                             reader_.name(), first_silent_line_, counted(silent_ports_, "port")));
    }
    return cabling;
  }

 private:
  bool read_header(Scanner line) {
    ListedPort node;
    if (line.take("Switch")) {
      line.take(":");
      node = {"", NodeKind::switch_node, leading_guid(line).value_or(0)};
      if (node.node_guid == 0) return false;
    } else if (line.take("CA:") || line.take("??:")) {
      node.kind = NodeKind::adapter;
    } else if (line.take("Router:") || line.take("RT:")) {
      node.kind = NodeKind::router;
    } else {
      return false;
    }
    node.name = line.rest().substr(0, line.rest().rfind(':'));
    node_ = std::move(node);
    return awaits_port_ = true;
  }

  // `LID PORT[EXTERNAL]`. ibdiagnet has the port's label in the place of its number.
  void read_place(Scanner& line, ListedPort& port) const {
    port.address = {port.node_guid, Scanner(line.word()).integer<Lid>().value_or(0)};
    const std::string_view place = line.rest().substr(0, line.rest().find('['));
    const bool is_label = !place.empty() && place != line.rest() && !parse_integer<unsigned>(trim(place));
    if (is_label) port.label = trim(place);
    port.port = is_label ? Port{0} : links_.port_number(parse_integer<unsigned>(trim(place)));
    line.take(place);
    line.enclosed('[', ']');
  }

  // Without -l, the far end has no GUID. Before a subnet manager has run it has no LID either, only its description.
  static std::string key_of(const ListedPort& port, bool by_guid) {
    if (by_guid) return fmt::format("0x{:016x}", port.node_guid);
    if (port.address.lid != 0 && port.address.lid <= highest_lid) return fmt::format("LID {}", port.address.lid);
    return fmt::format("the description {}", printable(trim(port.name)));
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
    read_place(line, near);
    near.key = key_of(near, by_guid);
    line.take("==(");
    const LinkSpeed speed = read_speed(Scanner(line.rest().substr(0, line.rest().find(")==>"))));
    const bool has_arrow = line.skip_past(")==>");
    if (has_arrow && line.rest() == "\"Port not available\"") {
      if (silent_ports_++ == 0) first_silent_line_ = reader_.number();
      return links_.add(near, std::nullopt, speed);
    }
    if (!has_arrow || !line.rest().ends_with(')')) reader_.fail("the line stops early: is the file truncated?");
    if (line.take("[")) return links_.add(near, std::nullopt, speed);
    ListedPort far{"", {}, leading_guid(line).value_or(0)};
    read_place(line, far);
    line.take("\"");
    far.name = line.rest().substr(0, line.rest().rfind('"'));
    far.key = key_of(far, by_guid);
    near.could_be = fastest_of(speed, Scanner(line.rest().substr(far.name.size())));
    links_.add(near, far, speed);
  }

  LineReader& reader_;
  LinkList links_;
  ListedPort node_;
  bool awaits_port_ = false;
  std::size_t silent_ports_ = 0;
  std::size_t first_silent_line_ = 0;
};

}  // namespace

Cabling read_link_info(LineReader& reader) { return LinkInfoReader(reader).read(); }

}  // namespace weft
