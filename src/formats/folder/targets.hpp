#pragma once

// Whether an output can be written, asked before the work that would fill it. Each throws InputError if not.

#include <filesystem>

namespace weft {

// Missing folders above it will be made.
void require_writable_folder(const std::filesystem::path& folder);
void require_writable_file(const std::filesystem::path& file);

// Neither needs to exist yet.
bool is_same_place(const std::filesystem::path& one, const std::filesystem::path& other);

// Whether this process's standard output or error goes to that file. The shell makes it before the command starts.
bool is_own_output(const std::filesystem::path& file);

}  // namespace weft
