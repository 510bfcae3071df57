#include "control/model_subnet.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace weft::test {
namespace {

using namespace control;

constexpr double model_pause = 1;

// Which buffers wait for which, with its own search for a cycle.
class WaitGraph {
 public:
  using Buffer = std::pair<ChannelId, Vl>;

  void add(Buffer held, Buffer wanted) { wanted_[held].insert(wanted); }

  bool has_cycle() const {
    std::map<Buffer, std::set<Buffer>> left = wanted_;
    const auto is_free = [&](const auto& each) {
      return std::ranges::none_of(each.second, [&](Buffer next) { return left.contains(next); });
    };
    while (std::erase_if(left, is_free) > 0) {
    }
    return !left.empty();
  }

 private:
  std::map<Buffer, std::set<Buffer>> wanted_;
};

}  // namespace

ModelSubnet::ModelSubnet(const Fabric& whole, unsigned vls, std::uint64_t seed)
    : random_(seed),
      vls_(vls),
      whole_(whole),
      fabric_(whole),
      active_(whole.channels.size()),
      switches_(whole.switches.size()) {
  for (ModelSwitch& each : switches_) each.held.entries.assign(whole.owner.size() + 1, no_route);
  now_ = model_pause;
  forget_what_has_drained();
}

void ModelSubnet::run() {
  const unsigned roll = random_.below(100);
  const std::optional<double> alarm = heavy_at_ ? heavy_at_ : routing_at_ ? routing_at_ : steady_at_;
  if (alarm && roll < 75) {
    now_ = std::max(now_, *alarm);
    if (!heavy_at_ && routing_at_) return void(pass());
    if (!heavy_at_) steady_at_.reset();
    return heavy_sweep();
  }
  if (!alarm) expect_all_is_well();
  now_ += 3 * random_.unit();
  const auto any_switch = [&] { return SwitchId{random_.below(switches_.size())}; };
  const unsigned kind = random_.below(32);
  if (kind < 8) change_cables();
  if (kind == 8)
    drain_ = drain_.empty() ? std::vector{fabric_.node(any_switch()).name + ":3"} : std::vector<std::string>{};
  if (kind == 9 || kind == 10) hand_over();
  if (kind >= 11 && kind < 14) switches_[any_switch()].is_deaf = true;
  for (ModelSwitch& each : switches_) each.is_deaf = each.is_deaf && (kind < 14 || kind >= 20);
  if (kind >= 20 && kind < 25) active_[ChannelId{0}] = active_[whole_.channels[ChannelId{0}].reverse] = false;
  kind < 29 ? heavy_sweep() : void(pass());
}

std::string ModelSubnet::recent_log() const { return join({log_.begin(), log_.end()}, "\n"); }

void ModelSubnet::change_cables() {
  const Channel& channel = whole_.channels[ChannelId{random_.below(whole_.channels.size())}];
  dead_ = dead_.size() < 3 && random_.below(3) != 0 ? dead_ : Failure{};
  if (random_.below(4) != 0) dead_.push_back({channel.from, channel.from_port});
  if (fabric_without(whole_, dead_).piece_count > 1) dead_.clear();
  fabric_ = fabric_without(whole_, dead_);
  for (ChannelId id : whole_.channels.ids())
    active_[id] = active_[id] && fabric_.socket(whole_.channels[id].from, whole_.exit_ports[id]).connected();
}

// It takes longer than a pause. Half of the new masters have no state.
void ModelSubnet::hand_over() {
  now_ += model_pause;
  state_ = {};
  heavy_at_ = routing_at_ = steady_at_ = std::nullopt;
  if (random_.below(2) == 0) saved_goal_ = saved_stage_ = std::nullopt;
  ++counts.handovers;
}

Subnet ModelSubnet::subnet() const {
  Subnet found{.fabric = fabric_,
               .options = {.request = {.options = {.vls = vls_}}, .threads = 1, .pause = model_pause, .steady = 30},
               .drain = drain_};
  for (ChannelId id : fabric_.channels.ids()) {
    if (!is_up(whole_.channel_at(fabric_.channels[id].from, fabric_.exit_ports[id]))) found.inactive.push_back(id);
  }
  if (!state_.is_unread) return found;
  for (SwitchId at : switches_.ids()) {
    const std::vector<Port>& entries = switches_[at].held.entries;
    found.tables[fabric_.node(at).guid] = switches_[at].is_deaf ? std::vector<Port>(entries.size()) : entries;
  }
  found.read_lanes = [&](const Fabric& fabric) {
    LanesRead read;
    for (SwitchId at : switches_.ids()) {
      auto lanes = switches_[at].held.lanes;
      if (switches_[at].is_deaf) read.silent.insert(fabric.node(at).guid);
      each_turn(fabric, at, [&](Port in, const Channel& out) {
        read.lanes.set_turn(fabric, at, in, out.from_port,
                            SlToVl::all_on(switches_[at].is_deaf ? drop_vl : lanes[{in, out.from_port}]));
      });
    }
    return read;
  };
  found.saved_goal = saved_goal_;
  found.saved_stage = saved_stage_;
  return found;
}

Effects ModelSubnet::feed(Event event) {
  ++counts.events;
  if (std::holds_alternative<Discovered>(event))
    log_.emplace_back(state_.is_unread ? "a new master sweeps" : "a heavy sweep");
  Effects effects = step(state_, now_, std::move(event));
  for (const LogLine& line : effects.log.lines) {
    log_.push_back(fmt::format("{:.1f} {}", now_, line.text));
    while (log_.size() > 24) log_.pop_front();
    const auto says = [&](const char* words) { return line.text.find(words) != std::string::npos; };
    counts.flaps += says("cables that flap") ? 1U : 0U;
    counts.stages_in_doubt += says("routing round") ? 1U : 0U;
    EXPECT_TRUE(line.level != LogLine::Level::error || says("not acknowledged") || says("cannot be read") ||
                says("NOT rebalancing"))
        << line.text;
    EXPECT_FALSE(says("for a later stage")) << "a working pair is dropped";
  }
  if (effects.heavy_sweep_at) heavy_at_ = effects.heavy_sweep_at;
  if (effects.routing_at) routing_at_ = effects.routing_at;
  if (effects.steady_at) steady_at_ = effects.steady_at;
  if (effects.writes_files && state_.goal && state_.goal->is_current) {
    if (!std::exchange(state_.goal->is_saved, true)) saved_goal_ = {state_.goal->fabric, state_.goal->checked.routing};
    const Proven<Stage>& sent = state_.rollout.sent->stage;
    saved_stage_ =
        state_.rollout.is_at_goal() ? std::nullopt : std::optional(SavedRouting{sent.fabric(), sent.routing()});
  }
  return effects;
}

// Returns whether the switch has answered, or needed nothing. What is sent while it cannot be read never arrives.
template <class Change>
bool ModelSubnet::send(SwitchId at, Change change) {
  ModelSwitch& own = switches_[at];
  Held next = own.held;
  change(next);
  const bool differs =
      std::tie(next.entries, next.lanes, next.tree) != std::tie(own.held.entries, own.held.lanes, own.held.tree);
  if (own.is_deaf && state_.is_unread) return false;
  if (!differs) return !own.is_deaf || !own.is_behind;
  const bool is_lost = own.is_deaf || random_.below(24) == 0;
  for (std::size_t lid = 0; lid < next.entries.size(); ++lid) {
    own.possible.entries[lid].insert(next.entries[lid]);
    if (!is_lost || random_.below(4) == 0) own.held.entries[lid] = next.entries[lid];
  }
  for (const auto& [turn, vl] : next.lanes) own.possible.lanes[turn].insert(vl);
  own.possible.trees.insert(next.tree);
  if (!is_lost) own.held = next;
  own.answered_at = now_;
  own.is_behind = is_lost;
  counts.lost_sends += is_lost ? 1U : 0U;
  return !is_lost;
}

// After a pause no packet is left that has met anything but what the switches really hold. The plugin cannot tell what
// that is for a deaf switch, and chance decides it.
void ModelSubnet::forget_what_has_drained() {
  for (ModelSwitch& each : switches_) {
    if (now_ + 1e-6 < each.answered_at + model_pause) continue;
    each.possible = {{}, {}, {each.held.tree}};
    for (Port port : each.held.entries) each.possible.entries.push_back({port});
    for (const auto& [turn, vl] : each.held.lanes) each.possible.lanes[turn] = {vl};
  }
}

std::optional<Proven<Stage>> ModelSubnet::pass() {
  heavy_at_ = routing_at_ = std::nullopt;
  forget_what_has_drained();
  const std::size_t ahead = state_.rollout.ahead.size();
  const std::optional<Proven<Stage>> stage =
      feed(TablesWanted{state_.needs_subnet() ? std::optional(subnet()) : std::nullopt}).install;
  EXPECT_TRUE(stage);
  if (!stage) return stage;
  counts.later_stages += state_.rollout.ahead.size() + 1 == ahead ? 1U : 0U;
  const Fabric& own = stage->fabric();
  const Routing& routing = stage->routing();
  TablesSent sent;
  for (SwitchId at : switches_.ids()) {
    const auto fill_entries = [&](Held& held) {
      for (TargetId target : own.owner.ids()) held.entries.at(own.lid(target)) = routing.tables.port(at, target);
    };
    const auto fill_lanes = [&](Held& held) {
      each_turn(whole_, at, [&](Port in, const Channel& out) {
        held.lanes[{in, out.from_port}] =
            routing.lanes.at_turn(at, own.socket(at, in).connected() ? in : Port{0}, out.from_port)[0];
      });
    };
    if (!send(at, fill_entries)) sent.forwarding.insert(own.node(at).guid);
    if (!send(at, fill_lanes)) sent.lanes.insert(own.node(at).guid);
  }
  expect_no_loop();
  feed(std::move(sent));
  return stage;
}

void ModelSubnet::heavy_sweep() {
  feed(Discovered{});
  const std::optional<Proven<Stage>> stage = pass();
  if (!stage) return;
  const Fabric& own = stage->fabric();
  IdVector<SwitchId, std::set<Port>> trees(switches_.size());
  for (ChannelId up : stage->routing().backbone) {
    if (up == no_id<ChannelId>) continue;
    trees[own.channels[up].from].insert(own.channels[up].from_port);
    trees[own.channels[up].to].insert(own.channels[up].to_port);
  }
  bool is_lost = false;
  for (SwitchId at : switches_.ids()) is_lost = !send(at, [&](Held& held) { held.tree = trees[at]; }) || is_lost;
  for (const Channel& each : fabric_.channels) {
    const ChannelId id = whole_.channel_at(each.from, each.from_port);
    if (!is_up(id) && state_.proven_peer({fabric_.node(each.from).guid, each.from_port})) bring_up(id);
  }
  expect_no_loop();
  feed(SweepEnded{is_lost});
}

// Packets that were sent into it while it was down are gone.
void ModelSubnet::bring_up(ChannelId id) {
  active_[id] = true;
  const Port port = whole_.exit_ports[id];
  ModelSwitch& own = switches_[whole_.channels[id].from];
  for (std::size_t lid = 0; lid < own.held.entries.size(); ++lid) {
    if (own.held.entries[lid] != port) own.possible.entries[lid].erase(port);
  }
  for (std::set<Port> tree : std::exchange(own.possible.trees, {})) {
    if (!own.held.tree.contains(port)) tree.erase(port);
    own.possible.trees.insert(tree);
  }
}

// Every switch sends to every LID and to a group of all, and a packet may meet any value that a table may have.
void ModelSubnet::expect_no_loop() const {
  WaitGraph graph;
  const auto flood = [&](const auto& exits_of) {
    std::set<WaitGraph::Buffer> seen;
    std::vector<WaitGraph::Buffer> pending;
    const auto leave = [&](SwitchId at, Port in, const WaitGraph::Buffer* held) {
      for (Port port : exits_of(at, in)) {
        const ChannelId out = whole_.channel_at(at, port);
        if (out == no_id<ChannelId> || !is_up(out)) continue;
        const auto lanes = switches_[at].possible.lanes.find({in, port});
        for (Vl vl : lanes == switches_[at].possible.lanes.end() ? std::set<Vl>{0} : lanes->second) {
          if (vl == drop_vl) continue;
          if (held != nullptr) graph.add(*held, {out, vl});
          if (seen.emplace(out, vl).second) pending.emplace_back(out, vl);
        }
      }
    };
    for (SwitchId at : switches_.ids()) leave(at, 0, nullptr);
    while (!pending.empty()) {
      const WaitGraph::Buffer held = pending.back();
      pending.pop_back();
      leave(whole_.heads[held.first], whole_.channels[held.first].to_port, &held);
    }
  };
  for (TargetId target : whole_.owner.ids())
    flood(
        [&](SwitchId at, Port) -> const std::set<Port>& { return switches_[at].possible.entries[whole_.lid(target)]; });
  flood([&](SwitchId at, Port in) {
    std::set<Port> ports;
    for (const std::set<Port>& tree : switches_[at].possible.trees) ports.insert(tree.begin(), tree.end());
    ports.erase(in);
    return ports;
  });
  EXPECT_FALSE(graph.has_cycle()) << "the switches could hold a credit loop";
}

void ModelSubnet::expect_all_is_well() {
  ++counts.rests;
  for (const Channel& each : fabric_.channels) EXPECT_TRUE(is_up(whole_.channel_at(each.from, each.from_port)));
  ForwardingTables tables(fabric_);
  for (SwitchId at : switches_.ids()) {
    for (TargetId target : fabric_.owner.ids()) tables.set(at, target, switches_[at].held.entries[fabric_.lid(target)]);
  }
  EXPECT_TRUE(tables == state_.goal->checked.routing.tables) << "nothing more is to come, and the goal is not reached";
  EXPECT_EQ(check(fabric_, {"", tables}).reach.lost_pairs, 0U);
}

}  // namespace weft::test
