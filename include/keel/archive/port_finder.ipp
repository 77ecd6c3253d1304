#pragma once

#include <keel/archive/port_finder.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/attachments.hpp>
#include <keel/wire/port.hpp>

namespace keel::inline KEEL_ABI::detail {

error with_port_advice(const error& cause) {
    return make_error(cause.code(), {cause.reason(), "; add keel::renamed or keel::retired, or "
                                                     "load with unknown::skip or unknown::keep"});
}

const port* find_renamed_port(const class_info& info, std::string_view name, member_kind kind) {
    const vector<const shape*> owners = lineage_shapes(info);
    return find_renamed(name, slice_of(owners), [&](std::string_view later) {
        return find_port(info, later, kind).value_or(nullptr);
    });
}

found_end port_finder::find(saved_wire::end& end, member_kind kind) const {
    const decoder::entry& entry = in_.objects[end.id - 1];
    if (end.member != nullptr && end.class_index == entry.class_index &&
        entry.target.get() != nullptr) {
        return {entry.target.get(), end.member};
    }
    found_end found = look_up(end, kind);
    end.member = is_outside(end.id) ? nullptr : found.member;
    end.class_index = entry.class_index;
    return found;
}

found_end port_finder::look_up(const saved_wire::end& end, member_kind kind) const {
    const decoder::entry& entry = in_.objects[end.id - 1];
    found_end found{entry.target.get()};
    if (found.owner == nullptr) {
        found.is_skipped = !is_outside(end.id) && !is_unreached(end.id) &&
                           objects_.classes[entry.class_index].action == plan::fate::skipped;
    } else if (const result<const class_info*> info = class_of(types_, *found.owner); !info) {
        find_missing(end, kind, info.error(), found);
    } else if (const result<const port*> member = find_port(**info, end.name, kind); !member) {
        find_missing(end, kind, member.error(), found);
    } else {
        found.member = *member;
    }
    return found;
}

void port_finder::find_missing(const saved_wire::end& end, member_kind kind, const error& cause,
                               found_end& found) const {
    // If the object stands in for an unknown class, what its own class says about old names does
    // not apply.
    if (kept_class_name_of(*found.owner).empty()) {
        const class_info* const info = types_.find(type_of(*found.owner));
        if (info == nullptr) {
            // It is outside a clone. A kept wire to it would look like a copy, but never fire.
            found = {.status = cause, .is_fatal = true};
            return;
        }
        found.member = find_renamed_port(*info, end.name, kind);
        const vector<const shape*> owners = lineage_shapes(*info);
        if (found.member != nullptr || is_retired(end.name, slice_of(owners))) {
            return;
        }
    }
    if (!is_unreached(end.id)) {
        found.status = with_port_advice(cause);
    }
}

bool port_finder::is_outside(object_id id) const noexcept {
    return in_.objects[id - 1].class_index >= objects_.classes.size();
}

bool port_finder::is_unreached(object_id id) const noexcept {
    return is_last_message && in_.owners.is_waiting(ownership::object(id));
}

std::string port_finder::text_of(const saved_wire& wire) const {
    return wire_text(class_name_of(wire.sender.id), wire.sender.name, class_name_of(wire.target.id),
                     wire.target.name);
}

std::string_view port_finder::class_name_of(object_id id) const {
    const any_object* const owner = in_.objects[id - 1].target.get();
    if (owner == nullptr) {
        return is_outside(id) ? std::string_view{"?"} : objects_.class_of(id).name;
    }
    const std::string_view kept = kept_class_name_of(*owner);
    return kept.empty() ? type_of(*owner).name() : kept;
}

} // namespace keel::inline KEEL_ABI::detail
