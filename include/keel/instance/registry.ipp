#pragma once

#include <keel/instance/registry.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/instance/state.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/patch/byte_text.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void instance_registry::unlink(instance_listing& listing) noexcept {
    (listing.previous != nullptr ? listing.previous->next : first_) = listing.next;
    if (listing.next != nullptr) {
        listing.next->previous = listing.previous;
    }
    if (first_ == nullptr) {
        delete detail::exchange(index_, nullptr);
    } else if (index_ != nullptr) {
        index_->remove(listing);
    }
    listing.previous = nullptr;
    listing.slot = 0;
}

const listing_index& instance_registry::updated_index() {
    if (index_ == nullptr || index_->is_mostly_unused()) {
        for (instance_listing* each = first_; each != nullptr; each = each->next) {
            each->slot = 0;
        }
        delete detail::exchange(index_, nullptr);
        index_ = new listing_index;
    }
    // The oldest comes first, so that those which are left out after a failure stay at the start.
    instance_listing* last = nullptr;
    for (instance_listing* each = first_; each != nullptr && each->slot == 0; each = each->next) {
        last = each;
    }
    for (; last != nullptr; last = last->previous) {
        index_->add(*last);
    }
    return *index_;
}

instance_listing::~instance_listing() {
    if (registry != nullptr) {
        const spin_lock::guard held{registry->lock};
        registry->unlink(*this);
    }
}

void instance_registry::list(any_object& root) {
    list(root, {});
}

void instance_registry::list(any_object& root, vector<id_handle> members) {
    instance_state* const state = instance_of(root);
    if (state == nullptr) {
        return;
    }
    if (!state->listing) {
        keep_code_for(root, this_module);
        keep_code_for(root, *home);
        state->listing = make_box<instance_listing>();
    }
    auto& own = static_cast<instance_listing&>(*state->listing);
    std::string_view prefix;
    static_cast<void>(binary_reader{input_of(state->ids)}.get_string(prefix));

    instance_registry& holder = own.registry != nullptr ? *own.registry : *this;
    const spin_lock::guard held{holder.lock};
    if (own.registry != nullptr) {
        holder.unlink(own);
    }
    own.base = state->base.get();
    own.base_hash = hash_in_base(chars_of(own.base));
    own.prefix_size = prefix.size();
    own.prefix_hash = hash_text(prefix);
    if (!members.empty()) {
        own.members.swap(members);
    }
    own.registry = &holder;
    own.root = existing_side_block(root);
    own.next = detail::exchange(holder.first_, &own);
    if (own.next != nullptr) {
        own.next->previous = &own;
    }
}

/// An object must not be released under the registry's lock, so roots are locked only afterwards.
inline vector<object_ptr> lock_roots(vector<weak_ptr> blocks) {
    vector<object_ptr> roots;
    for (; !blocks.empty(); blocks.pop_back()) {
        if (object_ptr root = object_ptr::adopt(blocks.back().get()->lock());
            root.get() != nullptr) {
            roots.push_back(std::move(root));
        }
    }
    return roots;
}

vector<object_ptr>
instance_registry::find_roots(function_ref<bool(const instance_listing&)> is_wanted) {
    vector<weak_ptr> blocks;
    spin_lock::guard held{lock};
    for (const instance_listing* each = first_; each != nullptr; each = each->next) {
        if (is_wanted(*each)) {
            blocks.emplace_back(each->root);
        }
    }
    held.unlock();
    return lock_roots(std::move(blocks));
}

vector<object_ptr> instance_registry::find_owners(slice<const id_record* const> ids) {
    vector<weak_ptr> blocks;
    address_map is_found;
    const auto add = [&](const listed_ids& each) {
        if (is_found[&each]++ == 0) {
            blocks.emplace_back(static_cast<const instance_listing&>(each).root);
        }
    };
    spin_lock::guard held{lock};
    for (std::size_t index = 0; first_ != nullptr && index < ids.size(); ++index) {
        updated_index().visit_with_member(ids[index], add);
    }
    held.unlock();
    return lock_roots(std::move(blocks));
}

vector<object_ptr> instance_registry::find_possible_owners(const any_object& target) {
    const id_record* const id = find_id(target);
    if (vector<object_ptr> roots = find_owners({&id, 1}); id == nullptr || !roots.empty()) {
        return roots;
    }
    vector<weak_ptr> blocks;
    // An undo or a reload may have made it since. That leaves out the instances that another load
    // of their file has made.
    const auto add_if_lost = [&](const listed_ids& each) {
        for (const id_handle& member : each.members) {
            if (is_same_id(*member.get(), *id) &&
                member.get()->owner.load(std::memory_order_relaxed) != 0) {
                return;
            }
        }
        blocks.emplace_back(static_cast<const instance_listing&>(each).root);
    };
    spin_lock::guard held{lock};
    if (id_buffer room; first_ != nullptr) {
        updated_index().visit_with_prefix_of(text_of(*id, room), add_if_lost);
    }
    held.unlock();
    return lock_roots(std::move(blocks));
}

vector<object_ptr> instance_registry::members_of(const any_object& root) {
    const instance_state* const state = instance_of(root);
    vector<object_ptr> found;
    // Only the thread that uses the instance changes this list.
    if (state != nullptr && state->listing) {
        for (const id_handle& each : static_cast<instance_listing&>(*state->listing).members) {
            if (object_ptr member = lock_owner(*each.get()); member.get() != nullptr) {
                found.push_back(std::move(member));
            }
        }
    }
    return found;
}

result<base_ptr> find_base(std::string_view bytes) {
    instance_registry* const registry = instance_registry::find();
    if (base_ptr known = registry != nullptr ? registry->known_base(bytes) : base_ptr{};
        known.get() != nullptr) {
        return known;
    }
    return bytes.empty() ? make_error(errc::damaged, {"an instance has lost its prefab"})
                         : open_base(byte_array(input_of(bytes).bytes));
}

} // namespace keel::inline KEEL_ABI::detail
