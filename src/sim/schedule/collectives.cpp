#include <fmt/format.h>

#include <bit>

#include <weft/text.hpp>
#include "routing/collectives.hpp"
#include "sim/schedule/schedule.hpp"

namespace weft::sim {
namespace {

// Writes a rank's operations as steps, each of which waits for all of the one before.
class Steps {
 public:
  explicit Steps(Rank& rank, std::uint32_t tag = 0)
      : rank_(rank), tag_(tag), previous_(static_cast<std::uint32_t>(rank.operations.size())), current_(previous_) {}

  void send(std::uint32_t to, std::uint64_t bytes) { add({Operation::Kind::send, 0, to, tag_, bytes}); }
  void receive(std::uint32_t from) { add({Operation::Kind::receive, 0, from, tag_}); }
  void wait() {
    if (current_ < rank_.operations.size())
      previous_ = std::exchange(current_, static_cast<std::uint32_t>(rank_.operations.size()));
  }
  void exchange(std::uint32_t to, std::uint32_t from, std::uint64_t bytes) {
    send(to, bytes);
    receive(from);
    wait();
  }

 private:
  void add(Operation operation) {
    for (std::uint32_t earlier = previous_; earlier < current_; ++earlier)
      rank_.orders.push_back({earlier, static_cast<std::uint32_t>(rank_.operations.size())});
    rank_.operations.push_back(operation);
  }

  Rank& rank_;
  std::uint32_t tag_;
  std::uint32_t previous_;
  std::uint32_t current_;
};

std::uint64_t part_of(std::uint64_t bytes, std::uint64_t parts) { return (bytes + parts - 1) / parts; }

void write_ring(Rank& rank, std::uint32_t own, std::uint32_t ranks, std::uint64_t bytes) {
  Steps steps(rank);
  for (std::uint32_t step = 0; step < 2 * (ranks - 1); ++step)
    steps.exchange((own + 1) % ranks, (own + ranks - 1) % ranks, part_of(bytes, ranks));
}

void write_all_to_all(Rank& rank, std::uint32_t own, std::uint32_t ranks, std::uint64_t bytes) {
  Steps steps(rank);
  for (std::uint32_t distance = 1; distance < ranks; ++distance) {
    steps.send((own + distance) % ranks, bytes);
    steps.receive((own + ranks - distance) % ranks);
  }
}

// A binomial tree: a rank's parent is its number less its lowest bit.
void write_tree(Rank& rank, std::uint32_t own, std::uint32_t ranks, std::uint64_t bytes) {
  Steps steps(rank);
  const std::uint32_t lowest = own == 0 ? std::bit_ceil(ranks) : 1U << std::countr_zero(own);
  for (std::uint32_t bit = 1; bit < lowest && own + bit < ranks; bit *= 2) steps.receive(own + bit);
  steps.wait();
  if (own != 0) steps.exchange(own - lowest, own - lowest, bytes);
  for (std::uint32_t bit = lowest / 2; bit > 0; bit /= 2) {
    if (own + bit < ranks) steps.send(own + bit, bytes);
  }
}

// The ranks past the highest power of two hand their data to a partner first, and get the result back last.
void write_halving_doubling(Rank& rank, std::uint32_t own, std::uint32_t ranks, std::uint64_t bytes) {
  Steps steps(rank);
  const std::uint32_t core = std::bit_floor(ranks);
  if (own >= core) return steps.exchange(own - core, own - core, bytes);
  if (own + core < ranks) steps.receive(own + core);
  steps.wait();
  for (std::uint32_t bit = 1; bit < core; bit *= 2) steps.exchange(own ^ bit, own ^ bit, part_of(bytes, 2 * bit));
  for (std::uint32_t bit = core / 2; bit > 0; bit /= 2) steps.exchange(own ^ bit, own ^ bit, part_of(bytes, 2 * bit));
  if (own + core < ranks) steps.send(own + core, bytes);
}

// Each tree carries half of the data up and down again, in one piece.
void write_double_tree(Rank& rank, std::uint32_t own, std::uint32_t ranks, std::uint64_t bytes) {
  for (std::uint32_t tree = 0; tree < 2; ++tree) {
    const TreePlace place = place_in_double_tree(own, ranks, tree);
    Steps steps(rank, tree);
    for (std::size_t child : place.children) steps.receive(static_cast<std::uint32_t>(child));
    steps.wait();
    if (place.parent)
      steps.exchange(static_cast<std::uint32_t>(*place.parent), static_cast<std::uint32_t>(*place.parent),
                     part_of(bytes, 2));
    for (std::size_t child : place.children) steps.send(static_cast<std::uint32_t>(child), part_of(bytes, 2));
  }
}

}  // namespace

std::span<const Collective> collectives() {
  static constexpr auto registry = std::to_array<Collective>({
      {"all-to-all", "closed: a message to each other host in turn", write_all_to_all},
      {"ring-allreduce", "closed: 2(N-1) steps round a ring, each waiting for the one before", write_ring},
      {"tree-allreduce", "closed: up a binomial tree and down again", write_tree},
      {"halving-doubling", "closed: an allreduce between partners ever further apart, and back",
       write_halving_doubling},
      {"ring", "closed: the same as ring-allreduce", write_ring},
      {"butterfly", "closed: the same as halving-doubling", write_halving_doubling},
      {"double-tree", "closed: an allreduce over NCCL's two binary trees", write_double_tree},
  });
  return registry;
}

Job job_of(const Collective& collective, std::size_t ranks, std::uint64_t bytes) {
  Job job{std::string(collective.name), std::vector<Rank>(ranks)};
  std::size_t operations = 0;
  for (std::uint32_t own = 0; own < ranks; ++own) {
    collective.write(job.ranks[own], own, static_cast<std::uint32_t>(ranks), bytes);
    if ((operations += job.ranks[own].operations.size()) > most_operations)
      throw Refusal(fmt::format("{} on {} is more than the limit of {} operations", job.name, counted(ranks, "host"),
                                grouped(most_operations)));
  }
  return job;
}

}  // namespace weft::sim
