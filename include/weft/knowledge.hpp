#pragma once

// How far each thing that a verdict rests on is known.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

enum class Part : std::uint8_t {
  tables,
  groups,        // whether and how switches choose among several ports
  sls,           // of the path records
  lanes,         // the SL-to-VL tables
  link_vls,      // how many VLs each link runs
  multicast,     // the SLs of its groups
  applications,  // which SLs they send on, and who sends
  connections,   // the SLs of those that stay open during an update
  timing,        // whether a stage's packets have left before the next stage
};

enum class Certainty : std::uint8_t { known, assumed, unknown };

// Every part is known, unless it has a doubt.
class Knowledge {
 public:
  struct Doubt {
    Part part;
    Certainty certainty;
    std::string text;  // for people only. An assumption's follows the words "assuming that"

    bool operator==(const Doubt&) const = default;
  };

  void assume(Part part, std::string_view what) { add({part, Certainty::assumed, std::string(what)}); }
  void lack(Part part, std::string_view why) { add({part, Certainty::unknown, std::string(why)}); }
  void add(const Doubt& doubt);
  void add(const Knowledge& other);
  void learn(Part part);

  Certainty of(Part part) const;
  // That of the least certain part.
  Certainty overall() const;
  const std::vector<Doubt>& doubts() const { return doubts_; }
  std::vector<std::string> texts(Certainty certainty) const;
  bool operator==(const Knowledge&) const = default;

 private:
  std::vector<Doubt> doubts_;  // in the order of their parts
};

// The assumptions that several readers make.

inline constexpr std::string_view assumes_static = "no switch routes adaptively unless the dump says so";
inline constexpr std::string_view assumes_sl0 = "every path has SL 0";
inline constexpr std::string_view assumes_vl_is_sl = "each SL has the VL of its own number";
inline constexpr std::string_view assumes_one_vl = "all SLs share one VL";
inline constexpr std::string_view assumes_multicast_on_sl0 = "multicast uses SL 0";
inline constexpr std::string_view assumes_links_run_vls = "every link runs the VLs that the tables give it";

}  // namespace weft
