#pragma once

#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/ref.hpp>
#include <keel/reflect/load_context.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI {

/// The last argument of `find_object`.
struct find_options {
    /// As in a load. The search makes no object, so it asks for none of these services.
    load_context context = {};
    /// Only `nesting` applies.
    keel::limits limits = {};
};

namespace detail {

/// `is_wanted` tells whether the object is of the class called `wanted`.
KEEL_API result<object_ptr> find_by_id(const catalog& types, const root_source& root,
                                       std::string_view id, const find_options& options,
                                       bool (*is_wanted)(const any_object&),
                                       std::string_view wanted);

} // namespace detail

/// The object with this persistent id, among those that a save of `root` would hold. If several
/// have it, this is the one that a save would leave it with. The error is `errc::unknown_name` if
/// none has it, and `errc::wrong_type` if that object is no T. It changes no id, and takes about as
/// long as a save.
///
///     keel::ref<Door> door = keel::find_object<Door>(types, level, "front door").value();
template <class T = any_object, class Root>
[[nodiscard]] result<ref<T>> find_object(const catalog& types, const Root& root,
                                         std::string_view id, const find_options& options = {}) {
    static_assert(!detail::keel_class<Root>,
                  "keel: a search starts from a handle; pass keel::ref<X>{&object} for the object");
    result<detail::object_ptr> found = detail::find_by_id(
        types, detail::root_source::of(root), id, options,
        [](const any_object& each) { return keel::cast<T>(&each) != nullptr; },
        detail::type_name<T>);
    if (!found) {
        return found.error();
    }
    return detail::handles::wrap<ref<T>>(*found);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/archive/find_object.ipp>
#endif
