// Adaptive groups in ibdiagnet's .far format; see docs/formats.md.

#include "formats/ibdiagnet/ibdiagnet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <weft/text.hpp>
#include "formats/tables/table_text.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// Weft's own addition, as a comment so that other readers pass over it.
constexpr std::string_view sl_mask_comment = "# Adaptive SLs:";

class GroupReader {
 public:
  GroupReader(LineReader& reader, const Fabric& fabric)
      : reader_(reader),
        fabric_(fabric),
        by_lid_(targets_by_lid(fabric)),
        dump_{AdaptiveGroups::for_fabric(fabric), ForwardingTables(fabric),
              IdVector<SwitchId, bool>(fabric.switches.size()), IdVector<SwitchId, bool>(fabric.switches.size())} {}

  GroupDump read() {
    while (reader_.next()) read_line(Scanner(reader_.line()));
    // A table has no last line of its own, but every one lists the same LIDs.
    if (!top_lids_.empty() &&
        (part_ != Table::entries ||
         (top_lids_.size() > 1 && top_lids_.back() < *std::min_element(top_lids_.begin(), top_lids_.end() - 1))))
      doubt("the last table of adaptive groups stops before the others do, as in a file cut short");
    if (std::ranges::max(dump_.groups.numbers) == 0) dump_.groups = {};
    return std::move(dump_);
  }

 private:
  enum class Table : std::uint8_t { none, groups, entries };

  void doubt(std::string_view what) { dump_.knowledge.lack(Part::groups, what); }

  void read_line(Scanner line) {
    if (at_ != no_id<SwitchId> && line.take(sl_mask_comment)) {
      dump_.groups.sls[at_] = line.integer<std::uint16_t>(16).value_or(UINT16_MAX);
    } else if (line.done() || line.take("#")) {
      return;
    } else if (Scanner header = line; header.skip_past("Switch ") && header.rest().starts_with("0x")) {
      open_switch(header.integer<Guid>(16).value_or(0));
    } else if (line.take("Groups Definition")) {
      open_part(Table::groups);
    } else if (line.take("LFT Definition")) {
      open_part(Table::entries);
    } else if (line.take("PLFT_NUM")) {
      line.take(":");
      private_table_ = line.integer<unsigned>().value_or(1);
    } else if (part_ == Table::groups && line.rest().ends_with("Ports") && line.take("Group")) {
      // The heading "Sub Group" is two words.
      leading_columns_ = 0;
      while (!line.done()) leading_columns_ += line.word() == "Sub" || line.done() ? 0U : 1U;
    } else if (line.rest().starts_with("0x") || Scanner(line).integer<unsigned>()) {
      if (part_ == Table::none) reader_.fail("this row is outside any table: the dump is damaged");
      part_ == Table::groups ? read_group(line) : read_entry(line);
    } else if (!line.take("LID") && (part_ != Table::none || at_ == no_id<SwitchId>)) {
      // Before a switch's tables, any line is one of its status.
      reader_.skip();
    }
  }

  void open_switch(Guid guid) {
    at_ = switch_with_guid(reader_, fabric_, guid);
    if (dump_.is_listed[at_]) reader_.fail(fmt::format("switch {} already has its groups", describe(fabric_, at_)));
    dump_.is_listed[at_] = true;
    numbers_.clear();
    top_lids_.push_back(0);
    part_ = Table::none;
    private_table_ = 0;
  }

  void open_part(Table part) {
    if (at_ == no_id<SwitchId>) reader_.fail("this table comes before any switch: is the start of the file missing?");
    part_ = part;
  }

  // A group may have several rows, one for each subgroup.
  void read_group(Scanner line) {
    const auto number = parse_integer<std::uint16_t>(line.word());
    bool is_sound = number && *number < UINT16_MAX;
    for (unsigned column = 0; column < leading_columns_; ++column)
      is_sound &= line.word().find(',') == std::string_view::npos;
    std::vector<Port> ports;
    for (; const auto port = line.integer<Port>(); line.take(",")) ports.push_back(*port);
    if (!is_sound || !(line.done() || (ports.empty() && line.rest() == "N/A")))
      reader_.fail(fmt::format("expected a group's number and its ports, found {}", excerpt(reader_.line())));
    std::vector<std::vector<Port>>& groups = dump_.groups.ports[at_];
    const auto [own, is_new] = numbers_.emplace(*number, groups.size());
    std::vector<Port>& group = is_new ? groups.emplace_back() : groups[own->second];
    for (Port port : ports) {
      if (std::ranges::count(group, port) == 0) group.push_back(port);
    }
  }

  void read_entry(Scanner line) {
    const auto lid = parse_number(line.word());
    const Port port = parse_integer<Port>(line.word()).value_or(no_route);
    const std::string_view state = line.word();
    const auto number = line.integer<std::uint16_t>();
    const bool adapts = state == "Free" || state == "Bounded" || state == "HBF";
    if (!lid || *lid > UINT16_MAX || (state != "Static" && !(adapts && number))) {
      reader_.fail(fmt::format("expected a LID, a port, one of Static, Free, Bounded and HBF, and a group, found {}",
                               excerpt(reader_.line())));
    }
    top_lids_.back() = std::max(top_lids_.back(), *lid);
    const TargetId target = in_plane_of(fabric_, at_, by_lid_[*lid]);
    if (target == no_id<TargetId>) return;
    if (private_table_ > 0 || dump_.entries.port(at_, target) != no_route) {
      if (adapts || port != no_route) doubt(unknown_private_tables);
      return;
    }
    dump_.entries.set(at_, target, port);
    dump_.hashes[at_] = dump_.hashes[at_] || state == "HBF";
    const auto own = number ? numbers_.find(*number) : numbers_.end();
    // Self-healing may move a static entry to another port of its group too.
    const bool heals = fabric_.node(at_).adaptivity.value_or(Adaptivity{}).self_heals;
    if (!adapts && !(heals && own != numbers_.end())) return;
    if (own == numbers_.end()) return doubt("entries name adaptive groups that the dump does not define");
    if (!dump_.groups.ports[at_][own->second].empty())
      dump_.groups.numbers[dump_.groups.place(at_, target)] = own->second;
  }

  LineReader& reader_;
  const Fabric& fabric_;
  std::vector<TargetId> by_lid_;
  GroupDump dump_;
  SwitchId at_ = no_id<SwitchId>;
  Table part_ = Table::none;
  unsigned private_table_ = 0;
  unsigned leading_columns_ = 2;                    // between a group's number and its ports
  std::map<std::uint16_t, std::uint16_t> numbers_;  // from the file's to Weft's
  std::vector<std::uint64_t> top_lids_;
};

}  // namespace

GroupDump read_groups(LineReader& reader, const Fabric& fabric) { return GroupReader(reader, fabric).read(); }

void write_groups(Output& out, const Fabric& fabric, const Routing& routing) {
  constexpr std::string_view rule = "------------------------------------";
  const AdaptiveGroups& groups = routing.groups;
  const std::vector<TargetId> targets = targets_in_lid_order(fabric);
  out.write("# Adaptive groups, written by Weft. Stock OpenSM cannot install them.\nFile version: 1\n");
  for (SwitchId at : fabric.switches.ids()) {
    out.print("\nSwitch {}\n", guid_text(fabric.node(at).guid));
    if (groups.sls[at] != UINT16_MAX) out.print("{} 0x{:04x}\n", sl_mask_comment, groups.sls[at]);
    out.print("Groups Definition:\nGroup     Sub Group   WHBF    Ports\n{}\n", rule);
    for (std::size_t number = 1; number < groups.ports[at].size(); ++number) {
      out.print("{:<10}0           0       ", number);
      for (Port port : groups.ports[at][number]) out.print("{},", port);
      out.write("\n");
    }
    out.print("LFT Definition:\nPLFT_NUM: 0, top: 0x{:04x}\nLID       Static Port   Lid State   Group\n{}\n",
              fabric.lid(targets.back()), rule);
    for (TargetId target : targets) {
      const std::uint16_t number = groups.numbers[groups.place(at, target)];
      out.print("0x{:04x}    {:<14}{:<12}{}\n", fabric.lid(target), routing.tables.port(at, target),
                number == 0 ? "Static" : "Free", number);
    }
  }
}

}  // namespace weft
