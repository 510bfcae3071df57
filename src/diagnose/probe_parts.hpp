#pragma once

#include <weft/jobs.hpp>

namespace weft {

// What a pair test can cross: each channel, and then each host's cable, out and in.
enum class PartId : std::uint32_t {};

class ProbeParts {
 public:
  ProbeParts(const SavedRouting& source, const std::string& hosts);

  const Fabric& fabric() const { return fabric_; }
  bool is_adaptive() const { return !routing_.groups.empty(); }
  const std::vector<EndpointId>& hosts() const { return hosts_; }
  IdRange<PartId> ids() const {
    return id_range<PartId>(0, fabric_.channels.size() + std::size_t{2} * fabric_.host_count);
  }
  PartId of(EndpointId host, bool receives) const {
    return id_at<PartId>(fabric_.channels.size() + std::size_t{2} * raw(host) + (receives ? 1 : 0));
  }
  // no_id for a channel.
  EndpointId host_of(PartId part) const {
    return raw(part) < fabric_.channels.size() ? no_id<EndpointId>
                                               : id_at<EndpointId>((raw(part) - fabric_.channels.size()) / 2);
  }
  // The same cable the other way.
  PartId reverse(PartId part) const;
  // From the end that sends.
  Fault fault_at(PartId part, std::string detail) const;

  // The parts that the test is sure to cross. Returns false if it has no route.
  bool crossed_by(EndpointId source, EndpointId target, std::vector<PartId>& parts) const;
  // Whether some test between the hosts crosses it.
  bool is_testable(PartId part) const;
  // Roughly how many tests do.
  std::size_t choices_for(PartId part) const {
    return host_of(part) == no_id<EndpointId> ? routes_[ChannelId{raw(part)}] : SIZE_MAX / 2;
  }
  // A random test that crosses the part and none that `is_taken`. It may fail although there is one.
  std::optional<PairTest> test_across(PartId part, const std::function<bool(PartId)>& is_taken, Random& random) const;

 private:
  EndpointId free_host(SwitchId at, EndpointId target, const std::function<bool(PartId)>& is_taken,
                       Random& random) const;

  const Fabric& fabric_;
  const Routing& routing_;
  std::vector<EndpointId> hosts_;
  IdVector<EndpointId, bool> is_chosen_;
  IdVector<ChannelId, std::vector<EndpointId>> targets_;  // of the routes from chosen hosts over each
  IdVector<ChannelId, std::size_t> routes_;
};

}  // namespace weft
