#pragma once

#include <keel/format/attachments.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/random.hpp>
#include <keel/core/runtime.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/object/lifetime.hpp>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Null for an object that is being destroyed, which may be waiting in a `teardown_queue`.
inline const id_record* id_of_living(const any_object& owner) noexcept {
    return keel_state(owner).count.is_ending() ? nullptr : find_id(owner);
}

std::string_view persistent_id_of(const any_object& owner) {
    const id_record* const id = id_of_living(owner);
    return id == nullptr ? std::string_view{} : lasting_text_of(*id);
}

void set_persistent_id_of(const any_object& owner, std::string_view id) {
    instance_support* const instances = !id.empty() ? instance_support::find() : nullptr;
    if (instances != nullptr && instance_of(owner) != nullptr &&
        instances->rename(const_cast<any_object&>(owner), id)) {
        return;
    }
    const renamed_object renamed{&owner, id_handle{id_of_living(owner)}};
    // The id of an object inside an instance always leads back to that object.
    const bool may_be_inside = instances != nullptr && renamed.old_id.get() != nullptr &&
                               renamed.old_id.get()->owner.load(std::memory_order_relaxed) != 0;
    assign_id(owner, id, renamed.old_id.get(), true);
    if (may_be_inside) {
        instances->keep_members({&renamed, 1});
    }
}

std::string_view kept_class_name_of(const any_object& owner) noexcept {
    const kept_data* const kept = kept_of(owner);
    const kept_class* const layout = kept == nullptr ? nullptr : kept->layout.get();
    return layout != nullptr && layout->is_unknown ? layout->levels.back().name : "";
}

void discard_kept_of(const any_object& owner) noexcept {
    if (side_block* const side = existing_side_block(owner)) {
        delete detail::exchange(side->kept, nullptr);
    }
}

} // namespace detail

void seed_ids(std::uint64_t seed) noexcept {
    detail::thread_state& thread = detail::this_thread_state();
    thread.id_sequence = detail::next_random(seed);
    thread.are_ids_seeded = true;
}

void seed_ids(std::nullopt_t) noexcept {
    detail::this_thread_state().are_ids_seeded = false;
}

} // namespace keel::inline KEEL_ABI
