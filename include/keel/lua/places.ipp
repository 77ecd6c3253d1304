#pragma once

#include <keel/lua/places.hpp>

#include <keel/inspect/inspect.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/stack.hpp>
#include <keel/object/cast.hpp>

#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

cursor take_step(const cursor& whole, const step& next) {
    if (next.what == step::by::name) {
        return whole[*next.key.get_if<std::string>()];
    }
    return next.what == step::by::key ? whole.at_key(next.key) : whole[next.index];
}

bool unwrap(cursor& place) {
    for (cursor::kind what = place.what();
         what == cursor::kind::optional || what == cursor::kind::variant; what = place.what()) {
        if (place.size() == 0) {
            return false;
        }
        place = place[0];
    }
    return true;
}

std::size_t index_of(const part_entry& part) noexcept {
    const std::size_t known = part.from_parent.index;
    return part.is_shifted ? known : part.place.index().value_or(known);
}

const cursor& place_of(part_entry& part) {
    if (const use<part_entry> parent = part.parent) {
        const cursor& around = place_of(*parent);
        if (part.is_shifted || parent->version != part.parent_version) {
            part.from_parent.index = index_of(part);
            part.is_shifted = false;
            part.parent_version = parent->version;
            ++part.version;
            cursor inside = take_step(around, part.from_parent);
            unwrap(inside);
            part.place = std::move(inside);
            part.old_root = parent->old_root;
            part.member = nullptr;
        }
    }
    return part.place;
}

void keep_old_value(const binding& home, part_entry& part, value old) {
    if (part.old_root != nullptr) {
        return;
    }
    part.old_value = std::move(old);
    cursor inside = inspect(*home.types, std::as_const(part.old_value), home.access);
    unwrap(inside);
    part.place = std::move(inside);
    part.old_root = &part;
    ++part.version;
    part.member = nullptr;
    part.parent = {};
}

result<void> holder::check_current() const {
    if (old_root != nullptr) {
        return failure(errc::not_writable,
                       {"this ", place.type_name(),
                        " has been replaced or removed since it was read; read it again"});
    }
    return {};
}

inline std::string text_of(const step& next) {
    if (next.what == step::by::name) {
        return "." + *next.key.get_if<std::string>();
    }
    if (next.what == step::by::key) {
        return "[" + next.key.text() + "]";
    }
    return next.index != step::nowhere ? "[" + std::to_string(next.index + 1) + "]" : "";
}

/// The path of a place, which is that of `part` or else of an object.
KEEL_COLD inline std::string path_of(const cursor& place, const part_entry* part) {
    std::string path;
    for (; part != nullptr; part = part->parent.get()) {
        path.insert(0, text_of(part->from_parent));
    }
    const ref<any_object> owner = place.owner();
    if (!owner) {
        return path.substr(path.starts_with('.') ? 1 : 0);
    }
    const class_info* const info = place.types()->find(type_of(*owner));
    return std::string{info != nullptr ? info->name() : type_of(*owner).name()} + path;
}

result<value> copy_of_part(part_entry& part) {
    const cursor place = place_of(part);
    result<value> copy = place.get();
    if (!copy) {
        // The error's own path will be that of the place which the copy was meant for.
        copy = failure(copy.error().code(), {path_of(place, &part), ": ", copy.error().reason()});
    }
    return copy;
}

error holder::located(error problem, const step* next) const {
    problem.set_path(path_of(place, part.get()) + (next != nullptr ? text_of(*next) : ""));
    return problem;
}

result<holder> holder_at(frame& here, int index) {
    holder found;
    found.index = lua_absindex(here.state, index);
    const binding& home = here.home;
    if (auto* const whole = entry_at<object_entry>(here.state, index)) {
        any_object& target = here.lend(*whole);
        found.place = whole->is_const ? inspect(*home.types, std::as_const(target), home.access)
                                      : inspect(*home.types, target, home.access);
        found.details.what = cursor::kind::object;
        found.members = whole->is_const ? nullptr : &here.home.record_of(target).members;
        return found;
    }
    found.part = use{entry_at<part_entry>(here.state, index)};
    if (!found.part) {
        return unexpected(here.state, index, "an object, or a struct or a container of one");
    }
    found.place = place_of(*found.part);
    found.old_root = found.part->old_root;
    found.version = found.part->version;
    found.details = details_of(found.place.type());
    found.members = found.part->member != nullptr ? &found.part->member->fields : nullptr;
    if (found.details.what != found.part->what) {
        const result<void> status = found.place.status();
        return found.located(
            status ? failure(errc::bad_path, {"this holds another type now; read it again"})
                   : status.error());
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::lua::detail
