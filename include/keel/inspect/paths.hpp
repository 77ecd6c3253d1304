#pragma once

// Gets and sets fields by path.

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/object/ref.hpp>
#include <keel/value/value.hpp>

#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_API result<value> get_at_path(const catalog& types, any_object& root, std::string_view path);

KEEL_API result<void> set_at_path(const catalog& types, any_object& root, std::string_view path,
                                  const value& given);

// The same, with options.

KEEL_API result<value> get_at_path(const catalog& types, any_object& root, std::string_view path,
                                   const access_options& options);

KEEL_API result<void> set_at_path(const catalog& types, any_object& root, std::string_view path,
                                  const value& given, const access_options& options);

} // namespace detail

/// A copy of the value at a path, such as `local.position.x`, `children[2].name` or
/// `items["sword"]`. The path goes through handles, optionals, variants, properties and codecs.
template <detail::keel_class T>
result<value> get(const catalog& types, const T& source, std::string_view path) {
    return detail::get_at_path(types, detail::whole_of(source), path);
}

template <detail::keel_class T>
result<value> get(const catalog& types, const T& source, std::string_view path,
                  const access_options& options) {
    return detail::get_at_path(types, detail::whole_of(source), path, options);
}

/// Converts `given` as `value::as` does, checks any range, and assigns it at a path. The last
/// object on the path then gets `on_changed`. On an error nothing has changed.
template <detail::keel_class T>
result<void> set(const catalog& types, T& target, std::string_view path, const value& given) {
    static_assert(!std::is_const_v<T>, "keel: set needs an object that is not const");
    return detail::set_at_path(types, detail::whole_of(target), path, given);
}

template <detail::keel_class T>
result<void> set(const catalog& types, T& target, std::string_view path, const value& given,
                 const access_options& options) {
    static_assert(!std::is_const_v<T>, "keel: set needs an object that is not const");
    return detail::set_at_path(types, detail::whole_of(target), path, given, options);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/paths.ipp>
#endif
