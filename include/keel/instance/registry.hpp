#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/instances.hpp>
#include <keel/instance/listing_index.hpp>
#include <keel/instance/prefab_base.hpp>
#include <keel/object/id_records.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class instance_registry;
class prefab_library;

/// A living instance's entry in the `instance_registry`, whose lock guards it.
struct instance_listing final : attachment, listed_ids {
    KEEL_API ~instance_listing() override;

    instance_registry* registry = nullptr;
    instance_listing* previous = nullptr;
    instance_listing* next = nullptr;
    /// Its root's block, which owns it.
    side_block* root = nullptr;
    /// Its `instance_state::base`, which may be compared but not followed, and the hash in that.
    const array_block* base = nullptr;
    std::uint64_t base_hash = 0;
};

/// Knows the living instances and the caches of a process, since nothing leads to an object from
/// its prefab or from an object inside it. Any thread may call it.
class instance_registry : public instance_support {
public:
    /// Null until there has been a cache.
    static instance_registry* find() noexcept {
        return static_cast<instance_registry*>(instance_support::find());
    }

    KEEL_COLD KEEL_API void list(any_object& root) final;

    /// The same, with the ids of the objects inside it.
    KEEL_API void list(any_object& root, vector<id_handle> members);

    /// The roots of the instances that are wanted. `is_wanted` runs under the lock.
    KEEL_API vector<object_ptr> find_roots(function_ref<bool(const instance_listing&)> is_wanted);

    /// The roots of the instances in which any of these ids has been seen.
    KEEL_COLD KEEL_API vector<object_ptr> find_owners(slice<const id_record* const> ids);

    /// The instances that this object may be inside, the likeliest first.
    KEEL_API vector<object_ptr> find_possible_owners(const any_object& target);

    /// The objects of an instance that still live, as far as they have been seen.
    KEEL_API vector<object_ptr> members_of(const any_object& root);

    /// It also guards each library.
    spin_lock lock;
    prefab_library* first_library = nullptr;

    /// The base with just these bytes, if some cache has it.
    virtual base_ptr known_base(std::string_view bytes) = 0;

protected:
    ~instance_registry() = default;

private:
    friend instance_listing;

    // The caller of these holds the lock.
    inline void unlink(instance_listing& listing) noexcept;
    inline const listing_index& updated_index();

    /// The listings that the index lacks come first.
    instance_listing* first_ = nullptr;
    /// It is made and extended only for a search, so a load pays nothing for it. It is deleted
    /// with the last listing, because the registry must have no destructor.
    listing_index* index_ = nullptr;
};

/// The base that has these bytes. It is parsed unless some cache has it.
KEEL_API result<base_ptr> find_base(std::string_view bytes);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/registry.ipp>
#endif
