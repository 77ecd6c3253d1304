#pragma once

#include <keel/document/document_view.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/to_std_vector.hpp>
#include <keel/document/containers.hpp>
#include <keel/document/whole_values.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/blank.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/weak.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

cursor_path path_in(const graph_ptr& graph, any_object& object) {
    return start_path(make_box<document_source>(graph, &object, datum_view{}), this_module);
}

cursor_path path_in(const graph_ptr& graph, kept_value& item) {
    return start_path(
        make_box<document_source>(graph, nullptr, datum_view{&item.type, &item.value}),
        this_module);
}

result<void> document_source::follow(cursor_steps steps, cursor_use purpose, view_user use) const {
    document_view found{*this};
    for (const cursor_step* const step : steps) {
        if (!found.take_step(*step)) {
            // Tools test for fields that may be missing, and the search for a near name is slow.
            return purpose == cursor_use::query ? error{errc::bad_path, {}} : found.missing(*step);
        }
    }
    return use(found);
}

bool document_view::take_step(const cursor_step& step) {
    using to = cursor_step::to;
    // A type is the same at each use, so only sizes, keys and alternatives need a check.
    std::size_t index = step.what == to::entry ? find_entry(step) : step.index;
    if (step.what == to::alternative) {
        index = item_.holder->choice() == step.index ? 0 : 1;
    }
    if (index >= count()) {
        return false;
    }
    const datum_view found = step.what == to::key ? item_.part(2 * index) : child(index);
    if (step.is_unwrapped && found.size() == 0) {
        return false;
    }
    name_ = step.what == to::field ? std::string_view{found.type->name} : std::string_view{};
    item_ = step.is_unwrapped ? found.part(0) : found;
    object_ = nullptr;
    return true;
}

error document_view::missing(const cursor_step& step) {
    using to = cursor_step::to;
    if (step.what == to::alternative) {
        return make_error(errc::bad_path, {"the variant holds another alternative"});
    }
    if (step.what == to::entry) {
        return make_error(errc::bad_path, {"there is no key ", step.key.text()});
    }
    if (step.what != to::field || step.is_unwrapped) {
        return make_error(errc::bad_path, {type_name(), " has nothing at ", step.index});
    }
    nearest_name nearest{step.name};
    for (std::size_t index = 0; index < count(); ++index) {
        nearest.offer(name_at(index));
    }
    return make_error(errc::bad_path, {type_name(), " has no field ", step.name, nearest.hint()});
}

std::size_t document_view::count() const {
    return object_ != nullptr ? kept_of(*object_)->values.size()
                              : item_.size() / parts_per_element(*item_.type);
}

datum_view document_view::child(std::size_t index) const {
    return object_ != nullptr ? field_of(*object_, index)
                              : item_.part(code() == type_code::map ? (2 * index) + 1 : index);
}

std::size_t document_view::find_entry(const cursor_step& step) const {
    const auto has_key = [&](std::size_t index) {
        const result<value> key = read_saved(item_.part(2 * index), nullptr);
        return key && *key == step.key;
    };
    const std::size_t size = count();
    if (step.index < size && has_key(step.index)) {
        return step.index;
    }
    std::size_t index = 0;
    while (index < size && !has_key(index)) {
        ++index;
    }
    return index;
}

type_code document_view::code() const noexcept {
    return object_ != nullptr ? type_code::object : item_.type->code;
}

std::string document_view::type_name() const {
    return object_ != nullptr ? std::string{kept_class_name(*object_)}
                              : structure_text(*item_.type);
}

std::string_view document_view::name() const noexcept {
    return name_;
}

bool document_view::has_keys() const noexcept {
    return code() == type_code::map;
}

bool document_view::has_unique_keys() const noexcept {
    return has_keys();
}

bool document_view::is_resizable() {
    return code() == type_code::list || code() == type_code::map || is_optional(code());
}

result<void> document_view::check_writable() {
    return {};
}

bool document_view::can_own() const {
    if (object_ != nullptr) {
        return true;
    }
    // A struct may contain itself, so each is looked into only once.
    address_map seen;
    for (vector<const saved_type*> waiting{item_.type}; !waiting.empty();) {
        const saved_type& next = *waiting.back();
        waiting.pop_back();
        if (next.code == type_code::ref) {
            return true;
        }
        if (next.plain_size == 0 &&
            (next.definition == nullptr || detail::exchange(seen[next.definition], 1U) == 0)) {
            for (const saved_type& inner : inner_types(next)) {
                waiting.push_back(&inner);
            }
        }
    }
    return false;
}

std::vector<enumerator_info> document_view::enumerators() const {
    const vector<saved_enumerator>& all = item_.type->definition->enumerators;
    std::vector<enumerator_info> listed(all.size());
    for (std::size_t index = 0; index < all.size(); ++index) {
        listed[index] = {all[index].name, all[index].value, {}};
    }
    return listed;
}

std::vector<std::string_view> document_view::alternatives() const {
    std::vector<std::string_view> labels(item_.type->parts.size());
    for (std::size_t index = 0; index < labels.size(); ++index) {
        labels[index] = item_.type->parts[index].name;
    }
    return labels;
}

std::array<std::uintptr_t, 3> document_view::position() const noexcept {
    if (object_ != nullptr) {
        return {reinterpret_cast<std::uintptr_t>(object_)};
    }
    return {reinterpret_cast<std::uintptr_t>(item_.type),
            reinterpret_cast<std::uintptr_t>(item_.holder), item_.offset};
}

result<std::size_t> document_view::size() {
    return count();
}

std::string_view document_view::name_at(std::size_t index) {
    return child(index).type->name;
}

cursor_step document_view::step_to(std::size_t index) {
    if (code() == type_code::variant) {
        return {cursor_step::to::alternative, item_.holder->choice()};
    }
    if (code() != type_code::object && code() != type_code::record) {
        return {is_optional(code()) ? cursor_step::to::content : cursor_step::to::element, index};
    }
    // A field that a text file left out looks like an empty optional.
    const datum_view field = child(index);
    return {.what = cursor_step::to::field,
            .index = index,
            .name = field.type->name,
            .is_unwrapped = field.type->code == type_code::omissible && field.size() != 0};
}

cursor_step document_view::step_to_field(std::string_view name) {
    const std::size_t size = count();
    for (std::size_t index = 0; index < size; ++index) {
        if (name_at(index) == name) {
            return step_to(index);
        }
    }
    return {cursor_step::to::field, size, std::string{name}};
}

result<cursor_step> document_view::step_to_entry(const value& key) {
    // The key goes through the file's type, so that it compares as the saved ones do.
    const saved_type& type = item_.type->parts[0];
    datum room;
    std::uint64_t left = blank_room;
    const result<void> written =
        make_blank(type, room, left) ? write_saved({&type, &room}, key) : blank_too_large();
    result<value> exact = written ? read_saved({&type, &room}, nullptr) : written.error();
    if (!exact) {
        return exact.error();
    }
    cursor_step step{.what = cursor_step::to::entry, .key = std::move(*exact)};
    step.index = find_entry(step);
    return step;
}

result<value> document_view::get(const shape* wanted) {
    return object_ == nullptr
               ? read_saved(item_, wanted)
               : make_error(errc::wrong_type,
                            {"a document's object cannot be copied out; read its fields"});
}

result<void> document_view::keys(std::size_t first, std::size_t count, compound& copies) {
    copies = compound(count);
    for (std::size_t index = 0; index < count; ++index) {
        result<value> key = read_saved(item_.part(2 * (first + index)), nullptr);
        if (!key) {
            return key.error();
        }
        copies[index] = std::move(*key);
    }
    return {};
}

any_object* document_view::object() const noexcept {
    return object_;
}

bool document_view::is_a(std::string_view class_name) const {
    for (const kept_class::level& level : kept_of(*object_)->layout.get()->levels) {
        if (level.name == class_name) {
            return true;
        }
    }
    return false;
}

result<cursor_path> document_view::target() {
    object_ptr found;
    if (code() == type_code::ref) {
        found = item_.holder->target();
    } else if (side_block* const block = item_.holder->observed().get()) {
        found = object_ptr::adopt(block->lock());
    }
    return found.get() != nullptr ? path_in(graph_, *found.get()) : cursor_path{};
}

std::vector<std::string_view> document_view::classes() const {
    vector<std::string_view> names;
    name_table seen;
    for (const object_ptr& each : graph_.get()->objects) {
        const std::string_view class_name = kept_class_name(*each.get());
        if (detail::exchange(seen[class_name], 1U) == 0) {
            names.push_back(class_name);
        }
    }
    return to_std_vector(std::move(names));
}

void document_view::aim_at(any_object* object) const {
    if (code() == type_code::ref) {
        item_.holder->target() = object_ptr{object};
    } else {
        item_.holder->observed() = observe(object);
    }
}

result<void> document_view::point_at(const cursor_root* object) {
    const auto* const start =
        object != nullptr ? static_cast<const document_source*>(object->source.get()) : nullptr;
    // A document empties all its objects when it is destroyed, so no other may point to them.
    if (object != nullptr && (start == nullptr || start->graph.get() != graph_.get())) {
        return make_error(errc::bad_value,
                          {"a handle cannot lead into another document, or into the program"});
    }
    aim_at(start != nullptr ? start->object : nullptr);
    return {};
}

result<void> document_view::create(std::string_view class_name, cursor_path& made) {
    result<void> added = graph_.get()->add_object(class_name);
    if (added) {
        any_object& object = *graph_.get()->objects.back().get();
        made = path_in(graph_, object);
        aim_at(&object);
    }
    return added;
}

result<void> document_view::set(const value& given) {
    return write_saved(item_, given);
}

result<cursor_step> document_view::insert(std::size_t index, const value* key, const value* given) {
    result<cursor_step> step =
        key != nullptr ? step_to_entry(*key) : step_to(has_keys() ? count() : index);
    const std::size_t last = count();
    if (!step || !append_blank(item_)) {
        return step ? blank_too_large() : step.error();
    }
    result<void> status = key != nullptr ? write_saved(item_.part(2 * last), *key) : result<void>{};
    if (status && given != nullptr) {
        status = write_saved(child(last), *given);
    }
    if (!status) {
        erase_element(item_, last);
        return status.error();
    }
    if (code() == type_code::list) {
        move_element(item_, last, index);
    }
    return step;
}

result<void> document_view::erase(std::size_t index) {
    erase_element(item_, index);
    return {};
}

result<void> document_view::erase_entry(const cursor_step& entry) {
    return entry.index < count() ? erase(entry.index) : missing(entry);
}

result<void> document_view::move(std::size_t from, std::size_t to) {
    move_element(item_, from, to);
    return {};
}

result<void> document_view::choose(std::size_t index) {
    return choose_blank(item_, index) ? result<void>{} : blank_too_large();
}

} // namespace keel::inline KEEL_ABI::detail
