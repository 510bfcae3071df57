#include "formats/tables/table_files.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <weft/text.hpp>
#include "formats/tables/table_text.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

class MulticastReader {
 public:
  MulticastReader(LineReader& reader, const Fabric& fabric)
      : reader_(reader), fabric_(fabric), has_table_(fabric.switches.size()) {}

  std::vector<MulticastGroup> read() {
    while (reader_.next()) read_line(Scanner(reader_.line()));
    require_closed();
    // OpenSM leaves out a switch without entries, and dump_fts does not.
    for (SwitchId at : layout_ == Layout::port_list ? IdRange<SwitchId>{} : has_table_.ids()) {
      if (!has_table_[at])
        reader_.fail(fmt::format("there is no table for switch {}: is the file truncated?", describe(fabric_, at)));
    }
    std::vector<MulticastGroup> groups;
    for (auto& [mlid, group] : by_mlid_) {
      std::sort(group.ports.begin(), group.ports.end());
      groups.push_back(std::move(group));
    }
    return groups;
  }

 private:
  // OpenSM's, then those of dump_fts -M without and with -n.
  enum class Layout : std::uint8_t { port_list, crosses, masks };

  void read_line(Scanner line) {
    if (line.take("# SL of")) {
      read_sl(line);
    } else if (line.take("Multicast mlids")) {
      line.skip_past(" guid ");
      open(line, Layout::crosses);
    } else if (line.rest().starts_with("Switch 0x")) {
      line.take("Switch");
      open(line, Layout::port_list);
    } else if (line.rest().starts_with("0x")) {
      read_row(line);
    } else if (line.rest().ends_with("mlids dumped")) {
      if (line.integer<std::size_t>() != rows_.size())
        reader_.fail(fmt::format("the table has {} rows, not this many: the dump is damaged", rows_.size()));
      at_ = no_id<SwitchId>;
    } else if (line.take("MLid")) {
      if (line.take("Port Mask")) layout_ = Layout::masks;
    } else if (line.rest().find_first_not_of("0123456789 ") != std::string_view::npos && !line.take("#") &&
               !line.take("LID") && !line.take("Ports:")) {
      reader_.skip();
    }
  }

  MulticastGroup& group_at(Scanner& line) {
    const Lid mlid = line.integer<Lid>(16).value_or(0);
    if (mlid <= highest_lid) reader_.fail("expected a multicast LID, from 0xC000 up");
    return by_mlid_.try_emplace(mlid, MulticastGroup{mlid}).first->second;
  }

  void read_sl(Scanner line) {
    MulticastGroup& group = group_at(line);
    const Sl sl = line.integer<Sl>().value_or(sl_count);
    if (sl >= sl_count) reader_.fail("expected an SL from 0 to 15");
    if (!with_sl_.insert(group.mlid).second && sl != group.sl)
      reader_.fail(fmt::format("an earlier line gives this group SL {}", group.sl));
    group.sl = sl;
  }

  void require_closed() const {
    if (at_ != no_id<SwitchId> && layout_ != Layout::port_list)
      reader_.fail("a table stops without its 'mlids dumped' line: the file is truncated");
  }

  void open(Scanner line, Layout layout) {
    require_closed();
    at_ = switch_with_guid(reader_, fabric_, line.integer<Guid>(16).value_or(0));
    if (has_table_[at_]) reader_.fail(fmt::format("switch {} already has a table", describe(fabric_, at_)));
    has_table_[at_] = true;
    layout_ = layout;
    rows_.clear();
  }

  void read_row(Scanner line) {
    MulticastGroup& group = group_at(line);
    if (at_ == no_id<SwitchId> || line.take(":") != (layout_ == Layout::port_list))
      reader_.fail("expected 'MLID : PORT ...' under a Switch line, or a row of dump_fts -M under its header");
    if (!rows_.insert(group.mlid).second) reader_.fail("this switch's table lists the multicast LID twice");
    for (std::size_t port : layout_ == Layout::port_list ? listed_ports(line)
                            : layout_ == Layout::crosses ? crossed_ports()
                                                         : masked_ports(line.rest())) {
      if (port > fabric_.switches[at_].port_count) reader_.fail(fmt::format("this switch has no port {}", port));
      group.ports.emplace_back(at_, static_cast<Port>(port));
    }
  }

  std::vector<std::size_t> listed_ports(Scanner line) const {
    std::vector<std::size_t> ports;
    while (!line.done()) {
      const auto port = line.integer<Port>(16);
      if (!port) reader_.fail("expected hexadecimal ports of this switch");
      ports.push_back(*port);
    }
    if (!reader_.line_is_terminated() && !reader_.line().substr(0, reader_.line().size() - 3).ends_with("0x"))
      reader_.fail("the file ends in the middle of this line: it is truncated");
    return ports;
  }

  // Only its column tells which port a cross stands for.
  std::vector<std::size_t> crossed_ports() const {
    constexpr std::size_t first_column = 12;
    const std::string_view row = reader_.line();
    std::vector<std::size_t> ports;
    for (std::size_t column = std::string_view("0xc000").size(); column < row.size(); ++column) {
      if (row[column] == ' ') continue;
      if (row[column] != 'x' || column < first_column || column % 2 != 0)
        reader_.fail("the crosses are not in their ports' columns: were the blanks changed? dump_fts -M -n needs none");
      ports.push_back((column - first_column) / 2);
    }
    return ports;
  }

  // Four hexadecimal digits for each 16 ports, the lowest ports first.
  std::vector<std::size_t> masked_ports(std::string_view digits) const {
    std::vector<std::size_t> ports;
    for (std::size_t first = 0; first < digits.size(); first += 4) {
      const auto mask = parse_integer<std::uint16_t>(digits.substr(first, 4), 16);
      if (!mask || digits.size() % 4 != 0) reader_.fail("expected four hexadecimal digits for each 16 ports");
      for (std::size_t bit = 0; bit < 16; ++bit) {
        if ((*mask >> bit & 1) != 0) ports.push_back(4 * first + bit);
      }
    }
    return ports;
  }

  LineReader& reader_;
  const Fabric& fabric_;
  std::map<Lid, MulticastGroup> by_mlid_;
  std::set<Lid> with_sl_;
  IdVector<SwitchId, bool> has_table_;
  SwitchId at_ = no_id<SwitchId>;
  Layout layout_ = Layout::port_list;
  std::set<Lid> rows_;  // of the open table
};

}  // namespace

void write_mcfdbs(Output& out, const Fabric& fabric, const std::vector<MulticastGroup>& groups) {
  std::map<SwitchId, std::map<Lid, std::string>> tables;
  for (const MulticastGroup& group : groups) {
    if (group.sl != 0) out.print("# SL of 0x{:04X} {}\n", group.mlid, group.sl);
    for (const auto& [at, port] : group.ports) tables[at][group.mlid] += fmt::format(" 0x{:03X} ", port);
  }
  for (const auto& [at, rows] : tables) {
    out.print("\nSwitch 0x{:016x}\nLID    : Out Port(s)\n", fabric.node(at).guid);
    for (const auto& [mlid, ports] : rows) out.print("0x{:04X} :{}\n", mlid, ports);
  }
}

std::vector<MulticastGroup> read_mcfdbs(LineReader& reader, const Fabric& fabric) {
  return MulticastReader(reader, fabric).read();
}

}  // namespace weft
