#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/reflect/load_context.hpp>

#include <string>

namespace keel::inline KEEL_ABI {

/// Describes a catalog's classes for an editor, as JSON: their fields, signals and slots, with
/// types, defaults, comments and attributes. docs/text.md lists the keys.
///
/// To learn the defaults it creates one object of each class, and passes `context` to it.
[[nodiscard]] KEEL_API result<std::string> catalog_to_json(const catalog& types,
                                                           const load_context& context = {});

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/json/catalog_export.ipp>
#endif
