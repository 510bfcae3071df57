#include "formats/fabric/fabric_reader.hpp"

#include <fmt/core.h>

#include <array>

#include <weft/text.hpp>
#include "formats/fabric/cable_ends.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// What follows a `#`. The description may itself hold quotes and `#`, so it runs to the last quote.
struct Comment {
  std::string_view before;
  std::optional<std::string_view> description;
  std::string_view after;
};

Comment split_comment(std::string_view text) {
  const std::size_t open = text.find('"');
  const std::size_t close = text.rfind('"');
  if (open == close) return {text, std::nullopt, text};
  return {text.substr(0, open), text.substr(open + 1, close - open - 1), text.substr(close + 1)};
}

// ibsim's `w=`, `s=` and `e=` settings, as PortInfo masks.
struct SpeedMasks {
  unsigned width = 0;
  unsigned speed = 0;
  unsigned extended = 0;

  LinkSpeed link_speed() const {
    return width + speed + extended == 0 ? LinkSpeed{} : link_speed_from_masks(width, std::max(speed, 1U), extended);
  }
};

class NetReader {
 public:
  explicit NetReader(LineReader& reader) : reader_(reader), ends_(reader) {}

  Cabling read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      if (line.done() || line.take("#")) continue;
      if (!read_port(line) && !read_node(line) && !read_setting(line)) reject_or_skip();
    }
    if (ends_.empty()) {
      reader_.fail(reader_.number() == 0 ? "the file is empty"
                                         : "found no Switch or Ca record: this is not an ibnetdiscover or ibsim file");
    }
    Cabling cabling = ends_.finish();
    if (pending_line_ != 0) reader_.fail_at(pending_line_, "this record has no node: is the file truncated?");
    return cabling;
  }

 private:
  void reject_or_skip() {
    for (std::string_view directive : {"include", "module", "do"}) {
      if (Scanner(reader_.line()).word() == directive) {
        reader_.fail(fmt::format(
            "ibsim's '{}' directive is not supported: run ibnetdiscover under ibsim and read its output", directive));
      }
    }
    // ibnetdiscover -g puts these headings between its records.
    for (std::string_view heading : {"Chassis ", "Non-Chassis Nodes", "Hostname: "}) {
      if (reader_.line().starts_with(heading)) return;
    }
    reader_.skip();
  }

  template <class Integer>
  Integer setting_value(Scanner& line) const {
    const auto value = line.integer<Integer>(line.rest().starts_with("0x") ? 16 : 10);
    if (!value) reader_.fail(fmt::format("expected a number in {}", excerpt(reader_.line())));
    return *value;
  }

  bool read_setting(Scanner line) {
    const std::string_view text = line.rest();
    const std::string_view key = trim(text.substr(0, text.find('=')));
    if (!line.skip_past("=")) return false;
    if (key == "width" || key == "speed" || key == "extspeed") {
      (key == "width"   ? defaults_.width
       : key == "speed" ? defaults_.speed
                        : defaults_.extended) = setting_value<unsigned>(line);
      return true;
    }
    if (key == "vendid") {
      pending_.vendor = setting_value<std::uint32_t>(line);
    } else if (key == "devid") {
      pending_.device = static_cast<std::uint16_t>(setting_value<std::uint32_t>(line));
    } else if (key == "sysimgguid") {
      pending_.system_guid = setting_value<Guid>(line);
    } else if (key == "switchguid" || key == "caguid" || key == "hcaguids" || key == "rtguid" || key == "???guid") {
      pending_.guid = setting_value<Guid>(line);
      pending_.port0.port_guid = optional_guid(line);
      next_guid(key == "switchguid") = pending_.guid;
    } else {
      return false;
    }
    pending_line_ = reader_.number();
    return true;
  }

  Guid& next_guid(bool for_switch) { return for_switch ? next_switch_guid_ : next_adapter_guid_; }

  // 0 if there is no `(guid)` here.
  Guid optional_guid(Scanner& line) const {
    const auto text = line.enclosed('(', ')');
    if (!text) return 0;
    const auto guid = Scanner(*text).integer<Guid>(16);
    if (!guid) reader_.fail(fmt::format("{} is not a GUID", excerpt(*text)));
    return *guid;
  }

  Port port_number(std::string_view text, std::string_view what) const {
    const auto port = parse_integer<unsigned>(trim(text));
    if (!port || *port == 0 || *port > highest_port) {
      reader_.fail(fmt::format("{} must be from 1 to the limit of {}, not {}", what, highest_port, excerpt(text)));
    }
    return static_cast<Port>(*port);
  }

  // A LID that is empty, negative or too large counts as missing.
  void read_lid(std::string_view text, Address& address) const {
    if (Scanner lid(text); lid.skip_past("lid")) address.lid = lid.integer<Lid>().value_or(0);
    Scanner lmc(text);
    if (!lmc.skip_past("lmc")) return;
    const std::uint64_t value = lmc.integer<std::uint64_t>().value_or(0);
    if (value > highest_lmc) reader_.fail(fmt::format("LMC {} is past the limit of {}", value, highest_lmc));
    address.lmc = static_cast<std::uint8_t>(value);
  }

  bool read_node(Scanner line) {
    Node node = pending_;
    // ibnetdiscover prints ??? for a node whose type it does not know.
    if (line.take("Ca") || line.take("Hca") || line.take("???")) {
      node.kind = NodeKind::adapter;
    } else if (line.take("Rt")) {
      node.kind = NodeKind::router;
    } else if (!line.take("Switch")) {
      return false;
    }
    const std::string_view ports = line.rest().substr(0, line.rest().find_first_not_of("0123456789"));
    if (ports.empty()) return false;
    line.take(ports);
    node.port_count = port_number(ports, "the number of ports");
    const auto key = line.enclosed('"', '"');
    if (!key) reader_.fail("expected the node's name in quotes after its number of ports: is the file truncated?");
    const Comment comment = split_comment(line.skip_past("#") ? line.rest() : "");
    node.name = comment.description.value_or(*key);

    Guid& automatic = next_guid(node.is_switch());
    // The chips of a director switch may all state their system's GUID, with their own in the key.
    const std::optional<Guid> own = guid_in_key(*key);
    if (own && (node.guid == node.system_guid || *own == node.port0.port_guid)) node.guid = *own;
    if (node.guid == 0) node.guid = own.value_or(automatic);
    automatic = node.guid + (node.is_switch() ? 1U : node.port_count + 1U);
    if (node.is_switch()) {
      if (node.port0.port_guid == 0) node.port0.port_guid = node.guid;
      node.enhanced_port0 = comment.after.find("enhanced") != std::string_view::npos;
      read_lid(comment.after, node.port0);
    }
    current_ = ends_.add_node(std::string(*key), std::move(node));
    pending_ = {};
    pending_line_ = 0;
    return true;
  }

  // ibnetdiscover names a node like "S-0002c903007b78b0".
  static std::optional<Guid> guid_in_key(std::string_view key) {
    return key.size() == 18 && key[1] == '-' ? parse_integer<Guid>(key.substr(2), 16) : std::nullopt;
  }

  // `[21]`, perhaps followed by a chassis's `[ext 3]`, a front-panel label such as `(1/21/1)`, and `(guid)`.
  std::tuple<Port, Guid, std::string_view> read_plug(Scanner& line) const {
    const auto number = line.enclosed('[', ']');
    if (!number) reader_.fail("expected a port number in brackets: is the file truncated?");
    const Port port = port_number(*number, "a port number");
    line.enclosed('[', ']');
    Scanner past_label = line;
    std::string_view label;
    if (const auto text = past_label.enclosed('(', ')');
        text && (text->find('/') != std::string_view::npos || past_label.rest().starts_with('('))) {
      line = past_label;
      label = *text;
    }
    return {port, optional_guid(line), label};
  }

  bool read_port(Scanner line) {
    // Shell prompts and log lines start with a bracket too, but hold more than a number in it.
    Scanner opening = line;
    if (!opening.take("[") || !opening.integer<std::int64_t>() || !(opening.take("]") || opening.done())) return false;
    if (current_ == no_id<NodeId>)
      reader_.fail("a port comes before any Switch or Ca line: is the start of the file missing?");
    const Node& node = ends_.node(current_);
    CableEnd end;
    const auto [port, guid, label] = read_plug(line);
    ends_.set_label(current_, port, label);
    end.near = {current_, port};
    const auto far_key = line.enclosed('"', '"');
    if (!far_key) reader_.fail("expected the far node's name in quotes: is the file truncated?");
    end.far_key = *far_key;
    const bool far_port_stated = line.rest().starts_with('[');
    end.far_port = 1;
    if (far_port_stated) std::tie(end.far_port, end.far_port_guid, std::ignore) = read_plug(line);

    SpeedMasks masks = defaults_;
    for (Scanner options(line.rest().substr(0, line.rest().find('#'))); !options.done(); options.word()) {
      for (auto [key, mask] : {std::pair("w=", &masks.width), {"s=", &masks.speed}, {"e=", &masks.extended}}) {
        if (options.take(key)) *mask = setting_value<unsigned>(options);
      }
    }
    const Comment comment = split_comment(line.skip_past("#") ? line.rest() : "");
    end.speed = masks.link_speed();
    for (Scanner words(comment.after); !words.done();) end.speed = parse_link_speed(words.word()).value_or(end.speed);
    // ibnetdiscover -f adds the port's VLCap.
    if (Scanner full(comment.after); full.skip_past(" v=")) end.vls = vls_of_code(full.integer<unsigned>().value_or(0));
    if (Scanner own(comment.after); own.skip_past(" label=")) ends_.set_label(current_, port, own.word());
    if (!node.is_switch()) {
      end.near_guid_stated = guid != 0;
      end.near.address.port_guid = guid != 0 ? guid : node.guid + port;
      read_lid(comment.before, end.near.address);
    }
    const bool speed_known = end.speed.known();
    ends_.add_end(std::move(end));
    // The speed ends a line, so without it a last line may have lost digits of its LID.
    if (!reader_.line_is_terminated() && !speed_known && ends_.opposite_of_last().speed.known()) {
      reader_.fail("the file ends in the middle of this line: it is truncated");
    }
    return true;
  }

  LineReader& reader_;
  CableEnds ends_;
  Node pending_;  // the settings that stand before the next node
  std::size_t pending_line_ = 0;
  NodeId current_ = no_id<NodeId>;
  SpeedMasks defaults_;
  Guid next_switch_guid_ = 0x200000;
  Guid next_adapter_guid_ = 0x100000;
};

}  // namespace

Cabling read_net(LineReader& reader) { return NetReader(reader).read(); }

}  // namespace weft
