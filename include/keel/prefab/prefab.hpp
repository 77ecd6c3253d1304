#pragma once

#include <keel/archive/root_target.hpp>
#include <keel/asset/cache.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/patch.hpp>
#include <keel/prefab/calls.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI {

/// Makes an instance of a prefab, which is any keel file with ids whose root is an object. The
/// instance is a copy that remembers its prefab: a save holds only the key and what differs, and a
/// reload of the key changes it in place.
///
///     keel::ref<Node> crate = keel::instantiate<Node>(assets, "crate.keel").value();
template <class T = any_object>
[[nodiscard]] result<ref<T>> instantiate(asset_cache& assets, std::string_view key,
                                         const prefab_options& options = {}) {
    return detail::loaded_value<ref<T>>([&](const detail::root_target& root) {
        return detail::instantiate_into(assets, key, options, root);
    });
}

/// Saves an object and all that it owns under a key in a mounted folder, and makes the object an
/// instance of that. If it is an instance already, the new prefab is a variant of its old one. The
/// file is text if the key ends with `.json`, or if it replaces a text.
template <detail::keel_class T>
result<void> make_prefab(asset_cache& assets, T& object, std::string_view key,
                         const prefab_options& options = {}) {
    return detail::make_prefab_of(assets, detail::whole_of(object), key, options);
}

/// The key of the object's prefab. It is empty unless the object is the root of an instance.
template <detail::keel_class T>
[[nodiscard]] std::string prefab_of(const T& object) {
    return detail::prefab_key_of(detail::whole_of(object));
}

// In the calls below, `object` is the root of an instance or any object that has come from its
// prefab. `path` is a path from that, such as "position.x" or "children[0].color". Without one, a
// call on the root is about the whole instance, and any other is about that one object. Each call
// takes about as long as a save of the instance.

/// The root of the instance that the object belongs to, or an empty handle.
template <detail::keel_class T>
[[nodiscard]] result<ref<any_object>> instance_root(const catalog& types, const T& object,
                                                    const prefab_options& options = {}) {
    return detail::instance_root_of(detail::prefab_place::of(types, object, {}, options));
}

/// The patch that leads from the prefab to the instance. A pinned value is in it too.
template <detail::keel_class T>
[[nodiscard]] result<patch> overrides(const catalog& types, const T& object,
                                      std::string_view path = {},
                                      const prefab_options& options = {}) {
    return detail::overrides_at(detail::prefab_place::of(types, object, path, options));
}

/// The paths of one object's own overrides, for an editor to mark. A changed list is named whole,
/// and a changed wire by its signal. The list is empty for an object that is in no instance.
template <detail::keel_class T>
[[nodiscard]] result<std::vector<std::string>>
overridden_paths(const catalog& types, const T& object, const prefab_options& options = {}) {
    return detail::overridden_paths_at(detail::prefab_place::of(types, object, {}, options));
}

/// Whether the instance sets a value itself, or else which prefab does, of its own and those that
/// this is made from.
template <detail::keel_class T>
[[nodiscard]] result<value_source> source_of(const catalog& types, const T& object,
                                             std::string_view path,
                                             const prefab_options& options = {}) {
    return detail::source_at(detail::prefab_place::of(types, object, path, options));
}

/// Takes overrides back, in place. On an error nothing has changed.
template <detail::keel_class T>
result<void> revert(const catalog& types, T& object, std::string_view path = {},
                    const prefab_options& options = {}) {
    return detail::revert_at(detail::prefab_place::of(types, object, path, options));
}

/// Makes a value an override although it equals the prefab's, so that it stays if that changes.
template <detail::keel_class T>
result<void> pin(const catalog& types, T& object, std::string_view path,
                 const prefab_options& options = {}) {
    return detail::pin_at(detail::prefab_place::of(types, object, path, options));
}

/// Writes overrides to the file of the instance's prefab, and has the other instances follow. One
/// that leads out of the instance stays an override.
template <detail::keel_class T>
result<void> apply_to_prefab(asset_cache& assets, T& object, std::string_view path = {},
                             const prefab_options& options = {}) {
    return detail::apply_to_prefab_at(
        &assets, detail::prefab_place::of(detail::catalog_of(assets), object, path, options));
}

/// The same, through the cache that the instance came from.
template <detail::keel_class T>
result<void> apply_to_prefab(const catalog& types, T& object, std::string_view path = {},
                             const prefab_options& options = {}) {
    return detail::apply_to_prefab_at(nullptr,
                                      detail::prefab_place::of(types, object, path, options));
}

/// Makes the root of an instance an ordinary object. No value and no id changes, and its orphaned
/// overrides are dropped. The instances that were nested in its prefab become instances of their
/// own.
template <detail::keel_class T>
result<void> unpack(const catalog& types, T& root, const unpack_options& options = {}) {
    return detail::unpack_root(types, detail::whole_of(root), options);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/prefab/prefab.ipp>
#endif
