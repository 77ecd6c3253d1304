#pragma once

#include <keel/value/transients.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/codec/parts.hpp>
#include <keel/core/vector.hpp>
#include <keel/value/held.hpp>
#include <keel/value/transfer.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

inline bool has_cpp_copy(const shape& type) noexcept {
    return type.actions->is_inline || type.actions->copying != nullptr;
}

/// Assigns with the type's own C++ functions. It must `has_cpp_copy`.
inline void assign_in_cpp(part from, part to) {
    const operations& actions = *from.type->actions;
    void* const target = const_cast<void*>(to.address);
    if (actions.is_inline && actions.storage == nullptr) {
        copy_bytes(target, from.address, actions.size);
    } else if (actions.is_inline) { // a handle of some kind, whose copy cannot fail
        actions.storage->destroy(target);
        actions.storage->copy(target, from.address);
    } else if (held copy; copy.take_from(*from.type, *actions.copying, from.address)) {
        static_cast<void>(transfer{}.deliver([&](decoder& in) {
            return actions.copying->give(in, target, const_cast<void*>(copy.view().address));
        }));
    }
}

/// The first transient member inside the type for which `is_wanted` is true, or null.
inline const field_shape* find_transient(const shape& type, bool (*is_wanted)(const field_shape&)) {
    const field_shape* found = nullptr;
    any_shape_in(type, [&](const shape& each) {
        for (const field_shape& member : each.transient_fields) {
            found =
                found == nullptr && !member.is_property() && is_wanted(member) ? &member : found;
        }
        return found != nullptr;
    });
    return found;
}

/// Does the work of `copy_transients`. It keeps a worklist, so values may nest to any depth.
class transient_copier {
public:
    const field_shape* copy(part source, part target, transient_scope scope);

private:
    struct job {
        part from;
        part to;
        /// Whether the transient members of `to` itself are to be copied.
        bool is_wanted;
    };

    /// Puts two values on the worklist, if their type has a transient member anywhere inside.
    void add(part from, part to, bool is_wanted);
    void add_fields(const job& next);
    void add_elements(const job& next);
    void copy_member(const field_shape& member, const job& next);

    void note_lost(const field_shape* member) { lost_ = lost_ != nullptr ? lost_ : member; }

    vector<job> waiting_;
    /// For each type, one more than `has_transients`.
    address_map answers_;
    const field_shape* lost_ = nullptr;
};

inline const field_shape* transient_copier::copy(part source, part target, transient_scope scope) {
    add(source, target, scope == transient_scope::all);
    while (!waiting_.empty()) {
        const job next = waiting_.back();
        waiting_.pop_back();
        const operations& actions = *next.from.type->actions;
        const bool is_closed = actions.stand_in != nullptr || actions.find != nullptr;
        if (is_closed && has_cpp_copy(*next.from.type) &&
            (next.is_wanted || actions.find != nullptr)) {
            assign_in_cpp(next.from, next.to);
        } else if (actions.view != nullptr && next.is_wanted) {
            add(actions.view(next.from.address), actions.view(next.to.address), true);
        } else if (actions.list != nullptr) {
            add_elements(next);
        } else if (actions.stand_in == nullptr) {
            add_fields(next);
        }
    }
    return lost_;
}

inline void transient_copier::add(part from, part to, bool is_wanted) {
    from = unwrapped(from);
    if (from.type == nullptr || to.type == nullptr || !to.type->actions->is_lossy ||
        from.address == to.address || to.type->code == type_code::shared_array) {
        return;
    }
    const bool is_list = to.type->code == type_code::list && to.type->actions->stand_in == nullptr;
    if (is_same_type(*from.type, *to.type) || (from.type->code == type_code::compound && is_list)) {
        std::uint32_t& answer = answers_[to.type];
        answer = answer != 0 ? answer : has_transients(*to.type) ? 2 : 1;
        if (answer == 2) {
            waiting_.push_back({from, to, is_wanted});
        }
    } else if (to.type->code == type_code::optional || to.type->code == type_code::variant) {
        for (const part inside : parts_inside(to)) {
            add(from, inside, is_wanted);
        }
    }
}

inline void transient_copier::add_fields(const job& next) {
    for (const field_shape& member : next.from.type->fields) {
        const auto inside = [&member](const void* owner) {
            return part{&member.type(),
                        member.is_property() ? member.property->view(owner) : member.locate(owner)};
        };
        // In a value that stays, the setter has had the last word.
        if (!member.is_property() || (member.property->view != nullptr && next.is_wanted)) {
            add(inside(next.from.address), inside(next.to.address), next.is_wanted);
        }
    }
    for (const field_shape& member : next.from.type->transient_fields) {
        if (next.is_wanted && !member.is_property()) {
            copy_member(member, next);
        }
    }
}

inline void transient_copier::copy_member(const field_shape& member, const job& next) {
    const part from{&member.type(), member.locate(next.from.address)};
    const part to{from.type, member.locate(next.to.address)};
    if (from.type->code != type_code::string && has_cpp_copy(*from.type)) {
        return assign_in_cpp(from, to);
    }
    if (!member.is_reachable()) {
        return note_lost(&member);
    }
    transfer carrier;
    member.write_at(carrier.out, from.address);
    if (carrier.deliver([&](decoder& in) {
            return member.read_at(in, const_cast<void*>(to.address), nullptr);
        })) {
        add(from, to, true);
    } else {
        note_lost(&member);
    }
}

inline void transient_copier::add_elements(const job& next) {
    const shape& type = *next.to.type;
    const operations& actions = *type.actions;
    const bool is_map = type.code == type_code::map;
    const bool is_wanted = next.is_wanted || is_map || type.code == type_code::list;
    const vector<part> sources = parts_inside(next.from);
    if (sources.empty()) {
        return;
    }
    if (actions.find != nullptr) {
        // The order of the entries may depend on any member of a key, so no key is changed.
        const bool can_pair = is_map && (actions.has_unique_keys || !type.is_unordered);
        note_lost(find_transient(can_pair ? type.parts[0]() : type,
                                 [](const field_shape&) { return true; }));
        if (!can_pair) {
            return;
        }
    }
    if (is_map && actions.has_unique_keys) {
        for (std::size_t index = 0; index < sources.size(); index += 2) {
            add(sources[index + 1], actions.find(next.to.address, sources[index].address), true);
        }
        return;
    }
    const vector<part> targets = parts_inside(next.to);
    for (std::size_t index = is_map ? 1 : 0; index < sources.size() && index < targets.size();
         index += is_map ? 2 : 1) {
        add(sources[index], targets[index], is_wanted);
    }
}

const field_shape* copy_transients(part source, part target, transient_scope scope) {
    return transient_copier{}.copy(source, target, scope);
}

bool has_transients(const shape& type) {
    return type.actions->is_lossy && any_shape_in(type, [](const shape& each) {
               // A codec may leave out any member.
               return !each.transient_fields.empty() ||
                      (each.actions->stand_in != nullptr && each.actions->is_lossy &&
                       has_cpp_copy(each));
           });
}

const field_shape* find_uncopyable_transient(const shape& type) {
    return find_transient(type, [](const field_shape& member) {
        return !member.is_reachable() && !has_cpp_copy(member.type());
    });
}

} // namespace keel::inline KEEL_ABI::detail
