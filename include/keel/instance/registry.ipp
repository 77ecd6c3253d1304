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

instance_listing::~instance_listing() {
    if (registry != nullptr) {
        const spin_lock::guard held{registry->lock};
        (previous != nullptr ? previous->next : registry->first_) = next;
        if (next != nullptr) {
            next->previous = previous;
        }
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

    const spin_lock::guard held{(own.registry != nullptr ? own.registry : this)->lock};
    own.base = state->base.get();
    own.base_hash = hash_in_base(chars_of(own.base));
    own.prefix_size = prefix.size();
    own.prefix_hash = hash_text(prefix);
    if (!members.empty()) {
        own.members.swap(members);
    }
    if (own.registry == nullptr) {
        own.registry = this;
        own.root = existing_side_block(root);
        own.next = detail::exchange(first_, &own);
        if (own.next != nullptr) {
            own.next->previous = &own;
        }
    }
}

vector<object_ptr>
instance_registry::find_roots(function_ref<bool(const instance_listing&)> is_wanted) {
    // An object must not be released under the lock, so it is locked only afterwards.
    vector<weak_ptr> blocks;
    spin_lock::guard held{lock};
    for (const instance_listing* each = first_; each != nullptr; each = each->next) {
        if (is_wanted(*each)) {
            blocks.emplace_back(each->root);
        }
    }
    held.unlock();
    vector<object_ptr> roots;
    for (; !blocks.empty(); blocks.pop_back()) {
        if (object_ptr root = object_ptr::adopt(blocks.back().get()->lock());
            root.get() != nullptr) {
            roots.push_back(std::move(root));
        }
    }
    return roots;
}

vector<object_ptr> instance_registry::find_possible_owners(const any_object& target) {
    const id_record* const id = find_id(target);
    if (id == nullptr) {
        return {};
    }
    vector<object_ptr> roots = find_roots([id](const instance_listing& each) {
        bool has_it = false;
        for (const id_handle& member : each.members) {
            has_it = has_it || member.get() == id;
        }
        return has_it;
    });
    if (!roots.empty()) {
        return roots;
    }
    // An undo or a reload may have made it since. If the objects have been seen, that leaves out
    // the instances whose ids could be any, and those that another load of their file has made.
    id_buffer room;
    const std::string_view text = text_of(*id, room);
    return find_roots([&](const instance_listing& each) {
        bool has_lost_one = each.members.empty();
        if ((!has_lost_one && each.prefix_size == 0) ||
            hash_text(text.substr(0, each.prefix_size)) != each.prefix_hash) {
            return false;
        }
        has_lost_one = true;
        for (const id_handle& member : each.members) {
            has_lost_one =
                has_lost_one && !(is_same_id(*member.get(), *id) &&
                                  member.get()->owner.load(std::memory_order_relaxed) != 0);
        }
        return has_lost_one;
    });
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
