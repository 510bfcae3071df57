#pragma once

// Folders and archives of dumps, such as OpenSM's and ibdiagnet's.

#include <map>
#include <string>
#include <vector>

#include <weft/formats.hpp>

#include "formats/text/file_kind.hpp"

namespace weft {

inline constexpr std::string_view how_ibdiagnet_writes_tables =
    "ibdiagnet writes them, as .fdbs, when run with -r --enable_output fdbs";

bool is_folder_or_archive(const std::string& source);

using FilesByKind = std::map<FileKind, std::vector<std::string>>;
FilesByKind files_by_kind(const std::string& folder);

// The file of the first of these kinds that has any, or an empty name. Throws InputError if it has two.
std::string only_file_of(FilesByKind& files, std::initializer_list<FileKind> kinds);
// Fills in what is not given yet. Anything may be missing.
DumpFiles with_any_files_in(const std::string& folder, DumpFiles given);
// The same, but it throws InputError if that leaves no fabric.
DumpFiles with_fabric_in(const std::string& folder, DumpFiles given);

}  // namespace weft
