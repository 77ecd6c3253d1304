#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/json/host_printer.hpp>
#include <keel/reflect/load_context.hpp>

#include <string>

namespace keel::inline KEEL_ABI {
namespace detail {

/// `host` may be null.
KEEL_API result<std::string> export_catalog(const catalog& types, const load_context& context,
                                            const host_names* host);

} // namespace detail

/// Describes a catalog's classes for an editor, as JSON: their fields, signals and slots, with
/// types, defaults, comments and attributes. docs/text.md lists the keys.
///
/// To learn the defaults it creates one object of each class, and passes `context` to it.
[[nodiscard]] KEEL_API result<std::string> catalog_to_json(const catalog& types,
                                                           const load_context& context = {});

/// The same for the catalog and the context of a `flow::host`. It adds what the flow editor needs
/// to check graphs for that host, such as the names of its scripts.
template <class Host>
    requires requires(const Host& host) { keel_editor_facts(host); }
[[nodiscard]] result<std::string> catalog_to_json(const Host& host) {
    const auto facts = keel_editor_facts(host);
    const detail::host_names names{{facts.scripts.data(), facts.scripts.size()},
                                   {facts.own_checks.data(), facts.own_checks.size()}};
    return detail::export_catalog(host.types(), host.context(), &names);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/json/catalog_export.ipp>
#endif
