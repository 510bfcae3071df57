#pragma once

// Collectives are worked out step by step as they run, so they take no memory. A rank runs several strands side by
// side, and each step of a strand starts once the one before has handed over and received its messages.

#include "sim/schedule/schedule.hpp"

namespace weft::sim {

// One rank's part in one collective. Ranks are counted within the group.
struct Call {
  std::uint32_t own;
  std::uint32_t ranks;
  std::uint32_t per_server;  // the members that share a server; 1 unless the algorithm knows of servers
  std::uint32_t channels;    // the rails that those have between them
  std::uint64_t bytes;
  std::uint32_t most_steps;  // a longer ring sends several steps as one

  // The member of a server at which a channel enters it.
  std::uint32_t lead(std::uint32_t channel) const { return channel * per_server / channels; }
};

struct Exchange {
  std::vector<std::uint32_t> to;
  std::vector<std::uint32_t> from;
  std::uint64_t bytes = 0;    // of each message
  std::uint32_t repeats = 1;  // the steps that it stands for
};

// Strand s runs on channel s % channels.
struct Strands {
  std::uint32_t count;
  std::uint32_t steps;
};

struct Algorithm {
  std::string_view name;
  std::string_view summary;
  Strands (*strands)(const Call&);
  void (*step)(const Call&, std::uint32_t strand, std::uint32_t step, Exchange& empty);
  bool knows_servers = false;
};
std::span<const Algorithm> collectives();

// Throws InputError for an unknown name.
Operation collective_operation(std::string_view name, std::uint32_t partition, std::uint64_t bytes);
// All its ranks run the one collective.
Job job_of(std::string_view collective, std::uint32_t ranks, std::uint64_t bytes);

Call call_of(const Job& job, const Operation& operation, std::uint32_t rank, std::uint32_t most_steps);

inline constexpr std::uint32_t stream_window = 64;

}  // namespace weft::sim
