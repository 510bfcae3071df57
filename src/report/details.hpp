#pragma once

#include <weft/diagnose.hpp>

#include "report/html/picture.hpp"
#include "report/metrics.hpp"
#include "report/phrases.hpp"

namespace weft {

// What the makers of documents share.

struct Document::Details {
  std::function<Json()> json;
  std::function<std::string()> picture{};
  std::function<void(Metrics&)> metrics{};
};

inline Document with_details(Document document, std::function<Json()> json,
                             std::function<std::string()> picture = nullptr,
                             std::function<void(Metrics&)> metrics = nullptr) {
  document.details = std::make_shared<const Document::Details>(
      Document::Details{std::move(json), std::move(picture), std::move(metrics)});
  return document;
}

inline void add_to_headline(Document& document, const std::string& trouble) {
  document.headline += ". " + trouble;
  document.mood = std::max(document.mood, Mood::warn);
}

// No verdict on a fabric in pieces is good news.
inline void note_pieces(Document& document, const Fabric& fabric) {
  if (fabric.is_in_pieces()) add_to_headline(document, "The fabric is in " + grouped(fabric.piece_count) + " PIECES");
}

inline std::string name_of(const Fabric& fabric, EndpointId host) {
  return printable(fabric.nodes[fabric.endpoints[host].node].name);
}

inline Row::Mark mark_of(const Fabric& fabric, ChannelId id) {
  return {fabric.node(fabric.channels[id].from).guid, fabric.node(fabric.heads[id]).guid};
}

Mood mood_of(const Verdict& verdict);
Section cycle_section(const Fabric& fabric, const std::vector<TracedHop>& cycle, std::string heading);
// The loads, and the loop that matters most.
Overlay overlay_of(const Fabric& fabric, const Verdict& verdict, const Loads& loads, const ForwardingTables* tables);
// Unless the overlay has steps already.
void add_cycle(const Fabric& fabric, const std::vector<TracedHop>& cycle, const char* heading, Overlay& overlay);

std::string job_summary(const JobLoad& job);
std::string cause_text(const Fabric& fabric, const JobLoad& job);
// Its lost flows and shared links.
void add_job(const Fabric& fabric, const JobLoad& job, Document& document);
Json job_json(const Fabric& fabric, const JobLoad& job);

Json faults_json(const Faults& faults);
// A row for each cable.
Section faults_section(const Faults& faults);
std::string counts_by_kind(const Faults& faults);
std::string difference_headline(const Faults& faults);

// For Slurm's topology/tree plugin, with each server under one leaf. Only a tree's levels carry over; any other fabric
// becomes its switches under their groups, if it has some, and those under one root.
std::string slurm_topology(const Fabric& fabric, const Shape& shape, const Roles& roles);
// For the topology/block plugin of Slurm 23.11 and later: a block for each of those leaves.
std::string slurm_blocks(const Fabric& fabric, const Shape& shape, const Roles& roles);
// About the hosts that they leave out.
std::vector<std::string> slurm_warnings(const Fabric& fabric);

}  // namespace weft
