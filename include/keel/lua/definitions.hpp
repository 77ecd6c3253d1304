#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/io/file_path.hpp>
#include <keel/lua/options.hpp>

#include <string>

namespace keel::inline KEEL_ABI::lua {

/// A definitions file for the Lua language server: the catalog's classes, their structs and enums,
/// and the table `keel`. Of the options, only `name` matters. It creates no object.
[[nodiscard]] KEEL_API std::string definitions(const catalog& types, const options& settings = {});

/// Writes that file. Give it a name that ends in `.lua`, in the folder of the scripts.
KEEL_API result<void> write_definitions(const catalog& types, const file_path& path,
                                        const options& settings = {});

} // namespace keel::inline KEEL_ABI::lua

#if KEEL_INCLUDE_BODIES
#include <keel/lua/definitions.ipp>
#endif
