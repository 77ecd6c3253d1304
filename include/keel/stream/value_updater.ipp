#pragma once

#include <keel/stream/value_updater.hpp>

#include <keel/codec/field_loader.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/format/same_layout.hpp>
#include <keel/match/plans.hpp>
#include <keel/patch/alignment.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/container_writer.hpp>
#include <keel/stream/baseline.hpp>
#include <keel/value/containers.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Whether a value that is read by this plan may be dropped, which only its owner's codec can do.
inline bool may_be_dropped(const plan* how) noexcept {
    return how != nullptr && how->needs_gap_reader && !how->choices.empty();
}

/// Whether single elements can be added to a container and erased from it.
inline bool is_editable(const shape& container) noexcept {
    bool has_makers = container.actions->make != nullptr;
    for (const shape_source each : container.parts) {
        has_makers = has_makers && each().actions->make != nullptr;
    }
    return has_makers && container.actions->edit != nullptr;
}

bool value_updater::is_current(std::string_view before) const noexcept {
    const std::uintptr_t* const next =
        first_from(records_.retired, order_of(before), [](std::uintptr_t each) { return each; });
    return next == records_.retired.end() || *next >= order_of(before) + before.size();
}

bool value_updater::is_same(const saved_pair& saved) const noexcept {
    return saved.before == saved.after && is_current(saved.before);
}

value_updater::middle value_updater::find_middle(const split_pair& saved, std::size_t width) const {
    const auto are_same = [&](std::size_t old_index, std::size_t new_index) {
        return is_same(saved.at(old_index, new_index)) &&
               (width == 1 || is_same(saved.at(old_index + 1, new_index + 1)));
    };
    middle found{0, saved.before.size(), saved.after.size()};
    auto& [first, old_end, new_end] = found;
    while (first < old_end && first < new_end && are_same(first, first)) {
        first += width;
    }
    while (first < old_end && first < new_end && are_same(old_end - width, new_end - width)) {
        old_end -= width;
        new_end -= width;
    }
    return found;
}

void value_updater::look_at(std::string_view bytes) noexcept {
    const std::uintptr_t start = order_of(bytes) - order_of(records_.after);
    in_.look_at(
        {input_of(bytes).bytes, records_.offset + (start < records_.after.size() ? start : 0)});
}

bool value_updater::update_object(any_object& target, slice<const shape* const> shapes,
                                  const plan* how, const present_bytes* present) {
    const bool has_before = !records_.before.empty();
    const value_parts olds =
        has_before ? walker_.split(records_.old_fields, records_.before) : value_parts{};
    const value_parts news = walker_.split(records_.fields, records_.after);
    const auto saved = [&](std::size_t index) -> saved_pair {
        const saved_type& type = *records_.fields[index];
        const saved_type* const old = index < olds.size() ? records_.old_fields[index] : nullptr;
        const bool is_comparable = old == &type || (old != nullptr && old->name == type.name &&
                                                    can_share_datum(in_, *old, type));
        return {&type, is_comparable ? olds[index] : std::string_view{},
                index < news.size() ? news[index] : std::string_view{}};
    };
    return update_fields(&target, shapes, how, saved, present);
}

bool value_updater::update_fields(void* owner, slice<const shape* const> shapes, const plan* how,
                                  saved_fields saved, const present_bytes* present) {
    if (how != nullptr) {
        const auto& node = static_cast<const plan_node&>(*how);
        return gaps_.read_some_fields(owner, node, [&](std::size_t index, bool& is_wanted) {
            const plan_node::field_plan& source = node.fields[index];
            saved_pair field = saved(index);
            // Kept data is replaced as one. A function that takes the owner may use any field.
            if (source.action == plan::fate::kept ||
                (source.conversion != nullptr && source.conversion->field == nullptr)) {
                field.before = {};
            }
            const bool is_direct =
                source.action == plan::fate::loaded && field.type->code != type_code::omissible;
            const outcome result =
                update_field(owner, is_direct ? node.steps[index].field : nullptr,
                             node.steps[index].how, field, present);
            is_wanted = result == outcome::whole;
            return result != outcome::failed;
        });
    }
    field_loader setters{in_, owner};
    bool has_met_property = false;
    std::size_t rank = 0;
    for (const shape* const each : shapes) {
        for (const field_shape& field : each->fields) {
            const outcome result = update_field(owner, &field, nullptr, saved(rank), present);
            has_met_property = has_met_property || field.is_property();
            if (result == outcome::failed ||
                (result == outcome::whole &&
                 !(has_met_property ? setters.read(field, nullptr, rank)
                                    : field.read(in_, owner, nullptr)))) {
                return in_.blame_field(field.notes.name);
            }
            if (result == outcome::done && has_met_property) {
                setters.add(field, rank); // so that no setter changes it
            }
            ++rank;
        }
    }
    return setters.finish();
}

value_updater::outcome value_updater::update_field(void* owner, const field_shape* field,
                                                   const plan* how, saved_pair saved,
                                                   const present_bytes* present) {
    if (present != nullptr && !is_same(saved)) {
        saved.before =
            field != nullptr && how == nullptr ? (*present)(*field, saved) : std::string_view{};
    }
    if (is_same(saved)) {
        return outcome::done;
    }
    const outcome result = field != nullptr && !field->is_property()
                               ? update_parts({&field->type(), field->locate(owner)}, how, saved)
                               : outcome::whole;
    if (result == outcome::whole) {
        look_at(saved.after);
    }
    return result;
}

bool value_updater::update(const part& place, const plan* how, const saved_pair& saved) {
    const outcome result = is_same(saved) ? outcome::done : update_parts(place, how, saved);
    if (result != outcome::whole) {
        return result == outcome::done;
    }
    look_at(saved.after);
    return place.type->actions->read(in_, const_cast<void*>(place.address), how);
}

value_updater::outcome value_updater::update_parts(const part& place, const plan* how,
                                                   const saved_pair& saved) {
    // Each level passes over the bytes again, so this bounds the time as well as the stack.
    constexpr std::size_t deepest = 24;
    const shape& type = *place.type;
    const type_code code = saved.type->code;
    if (saved.before.empty() || depth_ == deepest || is_leaf(code) || code != type.code ||
        type.actions->stand_in != nullptr || type.actions->bits != nullptr || type.is_open() ||
        (code != type_code::record && type.actions->list == nullptr) || may_be_dropped(how) ||
        (how != nullptr && how->is_reshaped)) {
        return outcome::whole;
    }
    split_pair parts{*saved.type, walker_.split(*saved.type, saved.before),
                     walker_.split(*saved.type, saved.after)};
    // If the reader has changed a list's length, the new record is compared with the list itself.
    // So the elements that stay keep their transient members.
    std::string present;
    if (code == type_code::list && type.actions->is_lossy && how == nullptr && lists_ != nullptr &&
        element_count(place) != parts.before.size()) {
        present = (*lists_)(place, *saved.type);
        if (present.empty()) {
            return outcome::whole;
        }
        parts.before = walker_.split(*saved.type, present);
    }
    if (!walker_.status) {
        return outcome::whole;
    }
    outcome result = outcome::failed;
    ++depth_;
    if (code == type_code::optional || code == type_code::variant) {
        result = update_content(place, how, parts);
    } else if (code != type_code::record) {
        result =
            has_keys(type) ? update_entries(place, how, parts) : update_elements(place, how, parts);
    } else if ((in_.depth.enter() || in_.fail_too_deep(type.name)) &&
               update_fields(
                   const_cast<void*>(place.address), {&place.type, 1}, how,
                   [&](std::size_t index) { return parts.at(index, index); }, nullptr)) {
        in_.depth.leave();
        result = outcome::done;
    }
    --depth_;
    return result;
}

value_updater::outcome value_updater::update_content(const part& place, const plan* how,
                                                     const split_pair& saved) {
    const std::size_t choice = saved.after.choice;
    if (saved.before.size() != 1 || saved.after.size() != 1 || saved.before.choice != choice) {
        return outcome::whole;
    }
    std::size_t current = choice;
    if (how != nullptr && saved.type.code == type_code::variant) {
        const plan::choice* const found = how->find_choice(static_cast<std::int64_t>(choice));
        if (found == nullptr || found->outcome != plan::fate::loaded) {
            return outcome::whole;
        }
        current = static_cast<std::size_t>(found->current);
    }
    const part content = element_at(place, 0);
    if (content.type == nullptr || content.is_fixed || may_be_dropped(part_of(how, choice)) ||
        !is_same_type(*content.type, place.type->parts[current]())) {
        return outcome::whole;
    }
    return update(content, part_of(how, choice), saved.at(0, 0)) ? outcome::done : outcome::failed;
}

vector<std::size_t> value_updater::find_partners(const split_pair& saved,
                                                 const middle& between) const {
    const std::size_t count = between.new_end - between.first;
    if (between.old_end == between.new_end) {
        vector<std::size_t> partners;
        std::size_t equal = 0;
        for (std::size_t index = between.first; index < between.new_end; ++index) {
            equal += saved.before[index] == saved.after[index] ? 1U : 0U;
            partners.push_back(index - between.first);
        }
        if (saved.type.code != type_code::list || is_edited_in_place(equal, count)) {
            return partners;
        }
    }
    const auto hashes_of = [&](const value_parts& parts, std::size_t end) {
        vector<std::uint64_t> hashes;
        for (std::size_t index = between.first; index < end; ++index) {
            hashes.push_back(hash_text(parts[index]));
        }
        return hashes;
    };
    vector<std::size_t> partners =
        align(hashes_of(saved.before, between.old_end), hashes_of(saved.after, between.new_end));
    pair_the_rest(partners, count);
    return partners;
}

value_updater::outcome value_updater::update_elements(const part& place, const plan* how,
                                                      const split_pair& saved) {
    const auto plan_at = [&](std::size_t index) {
        return part_of(how, saved.type.code == type_code::tuple ? index : 0);
    };
    const std::size_t count = saved.before.size();
    if (element_count(place) != count) {
        return outcome::whole;
    }
    const middle between = find_middle(saved, 1);
    const std::size_t first = between.first;
    const vector<std::size_t> partners = find_partners(saved, between);
    vector<part> elements(partners.size());
    if (!elements.empty()) {
        place.type->actions->list(place.address, first, {elements.data(), elements.size()});
    }
    // For each new element of the middle, the index in the middle of its old one.
    vector<std::size_t> origins(between.new_end - first, no_partner);
    std::uint64_t edits = partners.size() + origins.size();
    bool is_in_place = !may_be_dropped(saved.type.parts.empty() ? nullptr : plan_at(0));
    for (std::size_t index = 0; index < partners.size(); ++index) {
        is_in_place =
            is_in_place && !elements[index].is_fixed && !may_be_dropped(plan_at(first + index));
        if (partners[index] != no_partner) {
            origins[partners[index]] = index;
            edits -= 2;
        }
    }
    // Each insertion and erasure may move the elements after it. Reading them all again is then
    // quicker, but would reset any transient members.
    constexpr std::uint64_t few = 16;
    constexpr std::uint64_t few_moves = std::uint64_t{1} << 20U;
    if (!is_in_place || (edits != 0 && !is_editable(*place.type)) ||
        (edits > few && !place.type->actions->is_lossy &&
         (place.type->parts[0]().actions->is_simple ||
          (edits - few) * (count - first) > few_moves))) {
        return outcome::whole;
    }
    place_edit edit;
    for (std::size_t index = first; index < between.new_end; ++index) {
        const std::size_t origin = origins[index - first];
        if (origin == no_partner) {
            edit.inserted.push_back({.index = index});
        }
        if (!(origin != no_partner
                  ? update(elements[origin], plan_at(index), saved.at(first + origin, index))
                  : read_held(place.type->parts[0](), plan_at(index), saved.after[index],
                              edit.inserted.back().value))) {
            in_.blame_element(index);
            return outcome::failed;
        }
    }
    if (edits != 0 && element_count(place) != count) {
        in_.fail(errc::bad_value, "a setter or a codec has changed this list while it was read");
        return outcome::failed;
    }
    for (std::size_t index = 0; index < partners.size(); ++index) {
        if (partners[index] == no_partner) {
            edit.erased.push_back({.index = first + index});
        }
    }
    const result<void> written =
        edits != 0 ? container_writer{place, edit, nullptr}.write() : result<void>{};
    return written || in_.fail(written.error().code(), written.error().reason()) ? outcome::done
                                                                                 : outcome::failed;
}

value_updater::outcome value_updater::update_entries(const part& place, const plan* how,
                                                     const split_pair& saved) {
    const shape& type = *place.type;
    const std::size_t width = type.code == type_code::map ? 2 : 1;
    bool has_one_new_key = saved.after.size() == width;
    for (std::size_t index = 0; has_one_new_key && index < saved.before.size(); index += width) {
        has_one_new_key = saved.before[index] != saved.after[0];
    }
    // A key with a handle may have been read as empty, and a converted one as equal to another.
    if (!type.actions->has_unique_keys || !is_editable(type) || part_of(how) != nullptr ||
        may_be_dropped(part_of(how, width - 1)) || may_hold_handles(saved.type.parts[0]) ||
        has_one_new_key) {
        return outcome::whole;
    }
    const middle between = find_middle(saved, width);
    name_table new_keys;
    for (std::size_t index = between.first; index < between.new_end; index += width) {
        new_keys.insert({saved.after[index], index});
    }
    vector<std::size_t> origins(between.new_end - between.first, no_partner);
    for (std::size_t index = between.first; index < between.old_end; index += width) {
        const std::string_view bytes = saved.before[index];
        held key;
        if (!is_current(bytes)) {
            return outcome::whole;
        }
        if (const auto found = new_keys.find(bytes); found != new_keys.end()) {
            origins[found->second - between.first] = index;
        } else if (!read_held(type.parts[0](), nullptr, bytes, key)) {
            return outcome::failed;
        } else if (find_entry(place, key.view()).type == nullptr) {
            return outcome::whole;
        } else {
            erase_key(place, key.view().address);
        }
    }
    for (std::size_t index = between.first; index < between.new_end; index += width) {
        const std::size_t origin = origins[index - between.first];
        saved_pair mapped{&saved.type.parts[width - 1], {}, saved.after[index + width - 1]};
        mapped.before = origin != no_partner ? saved.before[origin + width - 1] : mapped.before;
        if (is_same(mapped)) {
            continue;
        }
        held key;
        held element;
        bool is_read = read_held(type.parts[0](), nullptr, saved.after[index], key);
        if (const part found = is_read ? find_entry(place, key.view()) : part{};
            found.type != nullptr) {
            is_read = width == 1 || update(found, part_of(how, 1), mapped);
        } else if (is_read) {
            is_read = (width == 1 ||
                       read_held(type.parts[1](), part_of(how, 1), mapped.after, element)) &&
                      insert(place, key, element);
        }
        if (!is_read) {
            in_.blame_element(index / width);
            return outcome::failed;
        }
    }
    return outcome::done;
}

bool value_updater::read_held(const shape& type, const plan* how, std::string_view bytes,
                              held& made) {
    look_at(bytes);
    return in_.spend(sizeof(held) + type.actions->size) && made.read(type, in_, how);
}

bool value_updater::insert(const part& container, const held& key, const held& element) {
    const result<void> added = insert_held(container, 0, key, element);
    return added || in_.fail(added.error().code(), added.error().reason());
}

} // namespace keel::inline KEEL_ABI::detail
