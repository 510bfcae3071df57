#pragma once

// Each loss and return of a cable costs the packets on it, and an update. So one that fails three times within `steady`
// seconds stays out of use until it has been up for that long.

#include <map>
#include <string>
#include <vector>

#include <weft/fabric.hpp>

namespace weft::opensm {

class Flaps {
 public:
  struct Unsteady {
    std::vector<std::string> cables;  // as `GUID:PORT`
    double seconds_until_next = 0;    // that comes back into use
  };

  // A link that was active and is not has bounced, though no sweep saw it down.
  Unsteady note(const Fabric& fabric, const std::vector<ChannelId>& inactive, double now, double steady);

 private:
  using End = std::pair<Guid, Port>;

  struct History {
    std::vector<double> losses;
    double up_since = 0;
    bool is_kept_out = false;
  };

  std::map<End, bool> was_active_;
  std::map<End, History> troubled_;
};

}  // namespace weft::opensm
