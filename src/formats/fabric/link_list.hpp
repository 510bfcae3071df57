#pragma once

#include <map>

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// One end of a cable, as a line states it. Whatever the format lacks is 0 or empty.
struct ListedPort {
  std::string key;  // the same for all ports of a node
  std::optional<NodeKind> kind{};
  Guid node_guid = 0;
  Address address{};
  Port port = 0;
  Port port_count = 0;
  std::string name{};
  std::string label{};  // in the place of the port's number
  LinkSpeed could_be{};
};

// Made up for a node that a file gives no GUID.
inline constexpr Guid invented_guids = 0x02ffffff00000000;
constexpr bool is_invented(Guid guid) { return guid >> 32U == invented_guids >> 32U; }

// What the formats with a line for each port have in common.
class LinkList {
 public:
  explicit LinkList(LineReader& reader) : reader_(reader) {}

  // These blame the reader's current line.
  Port port_number(std::optional<unsigned> number) const;
  void add(const ListedPort& near, const std::optional<ListedPort>& far, LinkSpeed speed);

  // Each cable must be listed from both ends, which shows up a file cut short. The exceptions are a file that lists no
  // cable twice, and one that has no line for any adapter.
  Cabling finish(bool may_list_once);

 private:
  struct Listed {
    ListedPort first;
    std::size_t line;
    unsigned own_lines = 0;
    bool one_address = true;
    bool kind_stated = false;
    Node details{};  // its labels, and what its links could be
  };
  struct End {
    std::uint32_t far_node;
    Port far_port;
    Address near_address;
    Address far_address;
    LinkSpeed speed;
    std::size_t line;
  };

  struct Line {
    ListedPort near;
    std::optional<ListedPort> far;
    LinkSpeed speed;
    std::size_t number;
  };

  void number_labels(std::vector<std::string>& warnings);
  void note_line(const Line& line);
  std::uint32_t note_node(const ListedPort& port, bool is_near, std::size_t line);
  void require_more_than_one_switch() const;
  void settle_kinds();
  void add_unlisted_ends(bool may_list_once, std::vector<std::string>& warnings);

  LineReader& reader_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::vector<Line> lines_;
  std::vector<Listed> nodes_;
  std::map<std::pair<std::uint32_t, Port>, End> ends_;
};

Cabling read_port_list(LineReader& reader);    // ibnetdiscover -p
Cabling read_link_info(LineReader& reader);    // iblinkinfo, also with -l or --switches-only
Cabling read_subnet_list(LineReader& reader);  // OpenSM's and ibdiagnet's .lst

}  // namespace weft
