#pragma once

#include "formats/routing_folder.hpp"

namespace weft {

// The files that an administrator has. All but the first two may be empty.
struct DumpFiles {
  std::string fabric;
  std::vector<std::string> tables;  // files, or folders of them
  std::string path_sls{};
  std::string sl2vl{};
  std::string multicast{};
};

// Fills in what is not given yet from a folder such as OpenSM's, by the files' content. Throws InputError if two could
// serve.
DumpFiles with_files_in(const std::filesystem::path& folder, DumpFiles given);

// The routing's remark says what had to be assumed.
SavedRouting import_routing(const DumpFiles& files);

// How dumps from the switches differ from a saved routing.
struct Deviation {
  std::uint64_t entries = 0;
  std::uint64_t entries_differing = 0;
  std::uint64_t sls_differing = 0;  // pairs of a host and another's LID
  bool lanes_differ = false;

  bool any() const { return entries_differing > 0 || sls_differing > 0 || lanes_differ; }
};

// Puts the given dumps in the place of the saved routing's own parts.
Deviation read_back(const DumpFiles& files, SavedRouting& saved);

// A routing folder of Weft's, or a folder of dumps.
SavedRouting load_routing(const std::string& folder);

// Throws InputError unless the folder's fabric has the given one's hosts and cables.
void require_same_cabling(const Fabric& given, const Fabric& saved, const std::string& folder);

}  // namespace weft
