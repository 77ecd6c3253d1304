#pragma once

// Loaders as the cache sees them, without their types. typed_loader.hpp has the templates.

#include <keel/archive/root_source.hpp>
#include <keel/core/box.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/result.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI {

class asset_job;
class type_info;

namespace detail {

/// The base of the holders that own an asset's value, whatever its type.
struct asset_holder_base {
    virtual ~asset_holder_base() = default;
};

/// What a loader produces.
struct loaded_asset {
    box<asset_holder_base> data;
    /// The address of the value, or of an object's `any_object`.
    void* address = nullptr;
    /// The bytes that it counts for in the budget.
    std::uint64_t size = 0;
    /// The class and the reference count of an object. Null for any other type.
    const type_info* object_type = nullptr;
    const counter* owners = nullptr;
    /// The value that the cache itself has read from a keel file, or the `ref` to an object. It has
    /// no type if a user's loader made the asset.
    root_source file_root = {};
};

/// How a cache makes one type of asset. The cache and its entries of that type share it.
class asset_loader : public counted<asset_loader> {
public:
    asset_loader(const type_identity& made, bool finishes, code_module& code) noexcept
        : type(&made), has_finish(finishes), home(&code) {}
    virtual ~asset_loader() = default;

    /// May run on several threads at once.
    virtual result<void> load(asset_job& job, loaded_asset& into) const = 0;

    /// Runs on the cache's owner thread, if `has_finish`.
    virtual result<void> finish(void* /*address*/) const { return {}; }

    const type_identity* const type;
    const bool has_finish;
    /// The module that has the code of the loader, and of the data that it makes.
    code_module* const home;
};

/// What a cache needs to know about the T of an `asset<T>`.
struct asset_type {
    const type_identity* identity;
    /// Reads a T from a keel file, if the cache has no loader for it. Null for an object class: all
    /// of those share one load as an `any_object`, which the cache has its own function for.
    result<void> (*load_file)(asset_job& job, loaded_asset& into);
    /// The module that those two are in.
    code_module* home;
};

} // namespace detail

} // namespace keel::inline KEEL_ABI
