#pragma once

// The two ways to get a cursor: `inspect` and `for_each_field`.

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/found_name.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/fwd.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/inspect/field_list.hpp>
#include <keel/object/cast.hpp>
#include <keel/value/value.hpp>

#include <type_traits>

namespace keel::inline KEEL_ABI {

/// A cursor to an object, to the root of a document, or to any value that can be saved. If `target`
/// is const, the cursor only reads. The services in `options` must outlive the cursor's uses.
template <class T>
[[nodiscard]] cursor inspect(const catalog& types, T&& target, const access_options& options = {}) {
    using plain = std::remove_cvref_t<T>;
    constexpr bool is_const = std::is_const_v<std::remove_reference_t<T>>;
    if constexpr (std::is_same_v<plain, document>) {
        return target.root();
    } else {
        static_assert(std::is_lvalue_reference_v<T>,
                      "keel: a cursor borrows what it inspects, so it takes no temporary; pass a "
                      "variable that lasts, or an object as *handle");
        if constexpr (detail::keel_class<plain>) {
            return cursor{
                detail::start_path(types, &detail::whole_of(target), {}, is_const, options)};
        } else {
            static_assert(
                std::is_same_v<plain, value> || std::is_same_v<plain, compound> ||
                    detail::is_savable<plain>(),
                "keel: a cursor cannot look into this type; pass an object as *handle, or "
                "give the type a describe function or a keel::codec");
            const detail::part whole{&detail::held_shape<plain>(), __builtin_addressof(target)};
            return cursor{detail::start_path(types, nullptr, whole, is_const, options)};
        }
    }
}

/// A cursor to a new value of this type, such as a slot's argument that a person fills in. It has
/// the default that `append` gives an element, and lasts as long as any cursor into it. The cursor
/// is empty if the type cannot be saved or created.
[[nodiscard]] KEEL_API cursor inspect_new(const catalog& types, const data_type& type,
                                          const access_options& options = {});

/// `inspect(types, target).for_each_field(visit)`. For an object it is much faster, because it
/// makes no handle. So `visit` must not destroy the object.
template <class T, class Visit>
result<void> for_each_field(const catalog& types, T& target, const Visit& visit) {
    if constexpr (!detail::keel_class<std::remove_const_t<T>>) {
        return keel::inspect(types, target).for_each_field(visit);
    } else {
        any_object& whole = detail::whole_of(target);
        const detail::found_name* const layout = detail::layout_of(types, whole);
        if (layout == nullptr) [[unlikely]] {
            return detail::lacks_class_of(whole);
        }
        detail::cursor_path path;
        const auto path_on_demand = [&] {
            return path.get() != nullptr ? path : path = keel_path(keel::inspect(types, target));
        };
        detail::field_lender lender{&whole, path_on_demand};
        const detail::slice<const detail::listed_field> fields = layout->fields;
        for (const detail::listed_field& each : fields) {
            visit(lender.lend(each));
        }
        return {};
    }
}

template <class T, class Visit>
result<void> for_each_field(const catalog& types, T& target, const Visit& visit,
                            const access_options& options) {
    return keel::inspect(types, target, options).for_each_field(visit);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/inspect.ipp>
#endif
