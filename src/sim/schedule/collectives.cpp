#include "sim/schedule/collectives.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <weft/text.hpp>
#include "routing/collectives.hpp"

namespace weft::sim {
namespace {

std::uint64_t part_of(std::uint64_t bytes, std::uint64_t parts) { return (bytes + parts - 1) / parts; }

// A channel's chain through a server starts at its lead, and passes each member once.
struct Chain {
  Chain(const Call& call, std::uint32_t strand)
      : size(call.per_server),
        lead(call.lead(strand % call.channels)),
        server(call.own / size),
        place((call.own + size - lead) % size) {}

  std::uint32_t rank_at(std::size_t in_server, std::uint32_t at) const {
    return static_cast<std::uint32_t>(in_server) * size + (lead + at) % size;
  }

  std::uint32_t size;
  std::uint32_t lead;
  std::uint32_t server;
  std::uint32_t place;
};

template <std::uint32_t Rounds>
Strands ring_strands(const Call& call) {
  return {call.channels, std::min(Rounds * (call.ranks - 1), call.most_steps)};
}

template <std::uint32_t Rounds>
void ring_step(const Call& call, std::uint32_t strand, std::uint32_t step, Exchange& exchange) {
  const Chain chain(call, strand);
  const std::uint32_t servers = call.ranks / chain.size;
  exchange.to = {chain.rank_at((chain.server + (chain.place + 1) / chain.size) % servers, chain.place + 1)};
  exchange.from = {
      chain.rank_at((chain.server + (chain.place == 0 ? servers - 1 : 0)) % servers, chain.place + chain.size - 1)};
  exchange.bytes = part_of(call.bytes, std::uint64_t{call.ranks} * call.channels);
  const std::uint32_t steps = ring_strands<Rounds>(call).steps;
  exchange.repeats = (Rounds * (call.ranks - 1) + step) / steps;
}

// So many messages of a rank may be under way.
constexpr std::uint32_t all_to_all_window = 128;

Strands all_to_all_strands(const Call& call) {
  const std::uint32_t window = std::min(call.ranks - 1, all_to_all_window);
  return {window * call.channels, static_cast<std::uint32_t>(part_of(call.ranks - 1, window))};
}

void all_to_all_step(const Call& call, std::uint32_t strand, std::uint32_t step, Exchange& exchange) {
  const std::uint32_t distance = 1 + strand / call.channels + step * all_to_all_window;
  if (distance >= call.ranks) return;
  exchange.to = {(call.own + distance) % call.ranks};
  exchange.from = {(call.own + call.ranks - distance) % call.ranks};
  exchange.bytes = part_of(call.bytes, call.channels);
}

// Hears from its children, passes that up and hears back, and tells its children.
void up_and_down(std::uint32_t step, std::optional<std::uint32_t> parent, std::vector<std::uint32_t> children,
                 Exchange& exchange) {
  if (step != 1) (step == 0 ? exchange.from : exchange.to) = std::move(children);
  if (step == 1 && parent) exchange.to = exchange.from = {*parent};
}

// A binomial tree: a rank's parent is its number less its lowest bit.
void tree_step(const Call& call, std::uint32_t, std::uint32_t step, Exchange& exchange) {
  const std::uint32_t lowest = call.own == 0 ? std::bit_ceil(call.ranks) : 1U << std::countr_zero(call.own);
  std::vector<std::uint32_t> children;
  for (std::uint32_t bit = lowest / 2; bit > 0; bit /= 2) {
    if (call.own + bit < call.ranks) children.push_back(call.own + bit);
  }
  up_and_down(step, call.own == 0 ? std::nullopt : std::optional(call.own - lowest), std::move(children), exchange);
  exchange.bytes = part_of(call.bytes, call.channels);
}

// The data goes in pieces, so that all levels of the trees work at once.
Strands double_tree_strands(const Call& call) {
  constexpr std::uint64_t least_piece = 1U << 17U;
  constexpr std::uint64_t most_pieces = 32;
  const std::uint64_t pieces =
      std::clamp<std::uint64_t>(call.bytes / (2 * least_piece * call.channels), 1, most_pieces);
  return {2 * call.channels * static_cast<std::uint32_t>(pieces), 3};
}

// The trees join the servers' leads, and each server's chain hangs on its lead.
void double_tree_step(const Call& call, std::uint32_t strand, std::uint32_t step, Exchange& exchange) {
  const Chain chain(call, strand);
  std::optional<std::uint32_t> parent;
  std::vector<std::uint32_t> children;
  if (chain.place == 0) {
    const TreePlace place = place_in_double_tree(chain.server, call.ranks / chain.size, strand / call.channels % 2);
    if (place.parent) parent = chain.rank_at(*place.parent, 0);
    for (std::size_t child : place.children) children.push_back(chain.rank_at(child, 0));
  } else {
    parent = chain.rank_at(chain.server, chain.place - 1);
  }
  if (chain.place + 1 < chain.size) children.push_back(chain.rank_at(chain.server, chain.place + 1));
  up_and_down(step, parent, std::move(children), exchange);
  exchange.bytes = part_of(call.bytes, double_tree_strands(call).count);
}

Strands halving_strands(const Call& call) {
  return {call.channels, 2 * static_cast<std::uint32_t>(std::bit_width(call.ranks))};
}

// The ranks past the highest power of two hand their data to a partner first, and get the result back last.
void halving_step(const Call& call, std::uint32_t, std::uint32_t step, Exchange& exchange) {
  const std::uint32_t core = std::bit_floor(call.ranks);
  const std::uint32_t last = halving_strands(call).steps - 1;
  const std::uint32_t level = std::min(step, last - step);
  exchange.bytes = part_of(call.bytes, std::uint64_t{call.channels} << level);
  if (level > 0 && call.own < core) exchange.to = exchange.from = {call.own ^ (1U << (level - 1))};
  if (level == 0 && (call.own ^ core) < call.ranks)
    ((call.own >= core) == (step == 0) ? exchange.to : exchange.from) = {call.own ^ core};
}

// The first half of the ranks send to the second, which answer.
template <std::uint32_t Messages>
void pair_step(const Call& call, std::uint32_t, std::uint32_t step, Exchange& exchange) {
  constexpr std::uint64_t acknowledgement = 4;
  const std::uint32_t half = call.ranks / 2;
  if (call.own >= 2 * half) return;
  ((call.own < half) == (step == 0) ? exchange.to : exchange.from)
      .assign(step == 0 ? Messages : 1, (call.own + half) % (2 * half));
  exchange.bytes = step == 0 || Messages == 1 ? part_of(call.bytes, call.channels) : acknowledgement;
}

template <std::uint32_t Steps>
Strands on_each_channel(const Call& call) {
  return {call.channels, Steps};
}

}  // namespace

std::span<const Algorithm> collectives() {
  static constexpr auto registry = std::to_array<Algorithm>({
      {"all-to-all", "closed: a message to each other rank in turn", all_to_all_strands, all_to_all_step},
      {"ring-allreduce", "closed: 2(N-1) steps round a ring on each rail", ring_strands<2>, ring_step<2>, true},
      {"ring", "closed: the same as ring-allreduce", ring_strands<2>, ring_step<2>, true},
      {"reduce-scatter", "closed: the first N-1 of those steps", ring_strands<1>, ring_step<1>, true},
      {"all-gather", "closed: the last N-1 of those steps", ring_strands<1>, ring_step<1>, true},
      {"double-tree", "closed: an allreduce over NCCL's two binary trees", double_tree_strands, double_tree_step, true},
      {"tree-allreduce", "closed: up a binomial tree and down again", on_each_channel<3>, tree_step},
      {"halving-doubling", "closed: an allreduce between partners ever further apart, and back", halving_strands,
       halving_step},
      {"butterfly", "closed: the same as halving-doubling", halving_strands, halving_step},
      {"ping-pong", "closed: a message from each rank of the first half to one of the second, and back",
       on_each_channel<2>, pair_step<1>},
      {"stream", "closed: 64 such messages and a short answer", on_each_channel<2>, pair_step<stream_window>},
  });
  return registry;
}

Operation collective_operation(std::string_view name, std::uint32_t partition, std::uint64_t bytes) {
  return {.kind = Operation::Kind::collective,
          .algorithm = static_cast<std::uint8_t>(one_of("collective", name, names_of(collectives()))),
          .peer = partition,
          .amount = bytes};
}

Job job_of(std::string_view collective, std::uint32_t ranks, std::uint64_t bytes) {
  Program program({collective_operation(collective, 0, bytes)}, {});
  if (ranks < 2) throw InputError("a collective needs at least two ranks");
  return {std::string(collective), ranks, {std::move(program)}, {{ranks, 1}}};
}

Call call_of(const Job& job, const Operation& operation, std::uint32_t rank, std::uint32_t most_steps) {
  const auto [size, stride] = job.partitions[operation.peer];
  const Placement& placement = job.placement;
  const std::uint32_t seats = placement.per_server;
  const bool fills_servers = collectives()[operation.algorithm].knows_servers && !placement.crosses_rails &&
                             seats % stride == 0 && size * stride % seats == 0;
  const std::uint32_t members = fills_servers ? seats / stride : 1;
  const std::uint32_t rails =
      std::clamp(members * stride * placement.rails() / seats, 1U, members * placement.rails_each());
  const bool is_in_one_server = seats % (size * stride) == 0;
  return {rank / stride % size, size, members, is_in_one_server ? 1 : rails, operation.amount, most_steps};
}

}  // namespace weft::sim
