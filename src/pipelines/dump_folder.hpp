#pragma once

// Folders and archives of dumps, such as OpenSM's and ibdiagnet's.

#include <map>
#include <string>
#include <vector>

#include <weft/formats.hpp>

#include "formats/text/file_kind.hpp"

namespace weft {

bool is_of_ibdiagnet(const std::filesystem::path& file);
bool is_folder_or_archive(const std::string& source);

using FilesByKind = std::map<FileKind, std::vector<std::string>>;
FilesByKind files_by_kind(const std::string& folder);

// The file of the first of these kinds that has any, or an empty name. Throws InputError if it has two.
std::string only_file_of(FilesByKind& files, std::initializer_list<FileKind> kinds);
// With any file of adaptive groups.
std::vector<std::string> tables_among(FilesByKind& files);

// As `with_files_in`, but the tables may be missing.
DumpFiles with_any_files_in(const std::string& folder, DumpFiles given);

}  // namespace weft
