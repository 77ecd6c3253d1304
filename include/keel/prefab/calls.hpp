#pragma once

// The options of the calls in prefab.hpp, and the functions that do their work.

#include <keel/archive/root_target.hpp>
#include <keel/asset/cache.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/patch.hpp>
#include <keel/reflect/load_context.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI {

/// The last argument of the calls on prefabs and instances.
struct prefab_options {
    /// The services that constructors and codecs may ask for. If it is empty, they come from the
    /// cache's own `loading` options.
    load_context context = {};
    /// How deep and how large the data may be. Data past a limit gives an error.
    keel::limits limits = {};
};

/// The last argument of `unpack`.
struct unpack_options {
    /// Whether the instances that are nested in its prefab become ordinary objects too.
    bool nested = false;
    /// How deep and how large the data may be. Data past a limit gives an error.
    keel::limits limits = {};
};

/// What `source_of` gives.
struct value_source {
    /// The key of the prefab whose file sets the value. It is empty if the instance itself does.
    std::string prefab;

    /// Whether the instance itself sets the value, in place of its prefab.
    [[nodiscard]] bool is_override() const noexcept { return prefab.empty(); }
};

namespace detail {

/// An object of an instance, and a path from it.
struct prefab_place {
    const catalog& types;
    any_object& target;
    std::string_view path;
    const prefab_options& options;

    template <class T>
    static prefab_place of(const catalog& types, const T& object, std::string_view path,
                           const prefab_options& options) {
        return {types, const_cast<any_object&>(whole_of(object)), path, options};
    }
};

KEEL_API const catalog& catalog_of(const asset_cache& assets) noexcept;
KEEL_API result<void> instantiate_into(asset_cache& assets, std::string_view key,
                                       const prefab_options& options, const root_target& root);
KEEL_API result<void> make_prefab_of(asset_cache& assets, any_object& root, std::string_view key,
                                     const prefab_options& options);
KEEL_API std::string prefab_key_of(const any_object& root);
KEEL_API result<ref<any_object>> instance_root_of(const prefab_place& place);
KEEL_API result<patch> overrides_at(const prefab_place& place);
KEEL_API result<std::vector<std::string>> overridden_paths_at(const prefab_place& place);
KEEL_API result<value_source> source_at(const prefab_place& place);
KEEL_API result<void> revert_at(const prefab_place& place);
KEEL_API result<void> pin_at(const prefab_place& place);
/// `assets` is null for the cache that the instance came from.
KEEL_API result<void> apply_to_prefab_at(asset_cache* assets, const prefab_place& place);
KEEL_API result<void> unpack_root(const catalog& types, any_object& root,
                                  const unpack_options& options);

} // namespace detail

} // namespace keel::inline KEEL_ABI
