#pragma once

#include <keel/patch/differ.hpp>

#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/core/text_words.hpp>
#include <keel/patch/alignment.hpp>
#include <keel/patch/far_image_handles.hpp>
#include <keel/patch/image_hasher.hpp>
#include <keel/patch/left_out_fields.hpp>
#include <keel/patch/wire_entry.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool differ::compare_roots(const graph_image& before, const graph_image& after) {
    const saved_type& old_type = before.schema.get()->root_type;
    const saved_type& new_type = after.schema.get()->root_type;
    vector<change> found;
    if (values_.compare({&before, &old_type, before.root()}, {&after, &new_type, after.root()},
                        found) == nullptr) {
        return false;
    }
    object_change made{0, std::move(found[0]), {}};
    made.fields.sides[old_side].key = out_.copy_type(old_type);
    made.fields.sides[new_side].key = out_.copy_type(new_type);
    out_.add(made);
    return true;
}

/// Whether a wire led to an object outside the graph that has died since. Its sender has so lost a
/// wire, although nothing has edited the graph.
inline bool has_expired_wire(const graph_image& image, object_id sender) noexcept {
    bool is_found = false;
    for (const graph_image::wire& each : image.wires_of(sender)) {
        is_found = is_found || (image.id_of(each.target) == nullptr &&
                                image.outside_of(each.target) == nullptr);
    }
    return is_found;
}

bool differ::compare_objects(const graph_image& before, object_id old_number,
                             const graph_image& after, object_id new_number) {
    const bool has_equal_fields =
        comparer_.are_records_equal(before, old_number, after, new_number) ||
        (copier != nullptr && copier->take(old_number, new_number, &comparer_, walker_));
    // A save tells of a lost wire, and a load forgets it. So it differs only within one graph.
    const bool has_other_mark =
        !(before.layout.with_lost_wires.empty() && after.layout.with_lost_wires.empty()) &&
        before.has_lost_wire(old_number) != after.has_lost_wire(new_number) &&
        before.id_of(old_number) == after.id_of(new_number) &&
        !(comparer_.goes_by_address && has_expired_wire(before, old_number));
    const bool leaves_out_others =
        !(before.layout.left_out.empty() && after.layout.left_out.empty()) &&
        left_out_key(before, old_number, walker_) != left_out_key(after, new_number, walker_);
    if (has_equal_fields && !has_other_mark && !leaves_out_others &&
        before.wires_of(old_number).empty() && after.wires_of(new_number).empty()) [[likely]] {
        return false;
    }
    const object_side objects[2]{{before, old_number}, {after, new_number}};
    object_change made;
    if (!has_equal_fields) {
        compare_fields(objects, made.fields);
    }
    compare_wires(objects, made.wires);
    if (made.fields.parts.empty() && !made.fields.is_marked && made.wires.empty() &&
        !has_other_mark && !leaves_out_others) {
        return false;
    }
    for (const std::size_t side : {old_side, new_side}) {
        name_object(side, objects[side], made);
        if (leaves_out_others) {
            made.fields.sides[side].key =
                left_out_key(objects[side].image, objects[side].number, walker_);
        }
    }
    out_.add(made);
    return true;
}

object_id differ::add_object(std::size_t side, const graph_image& image, object_id number) {
    const object_side object{image, number};
    object_change made;
    name_object(side, object, made);
    made.fields.is_whole = true;
    made.fields.sides[side].value = out_.copy_record(side, image, number);
    if (!image.layout.left_out.empty()) {
        made.fields.sides[side].key = left_out_key(image, number, walker_);
    }
    for (const graph_image::wire* const each : wires_of(object)) {
        const std::size_t index = made.wires.size();
        made.wires.push_back(out_.copy_wire(side, image, *each)).sides[side].index = index;
    }
    out_.add(made);
    return made.number;
}

void differ::name_object(std::size_t side, const object_side& object, object_change& made) {
    made.number = out_.number_of(object.image, object.number);
    change::side& named = made.fields.sides[side];
    named.is_present = true;
    named.index = out_.define(object.image.class_of(object.number));
    named.number = object.image.has_lost_wire(object.number) ? 1 : 0;
    if (object.image.has_kept_data(object.number)) {
        out_.note_kept_data();
    }
}

vector<differ::field_value> differ::fields_of(const object_side& object) {
    const vector<const saved_type*>& types = object.image.fields_of(object.number);
    const value_parts parts = walker_.split(types, object.image.record_of(object.number));
    const bool may_be_kept = object.image.has_kept_data(object.number);
    vector<field_value> fields;
    fields.reserve(parts.size());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const std::string_view bytes = parts[index];
        const bool is_omissible = types[index]->code == type_code::omissible;
        if (!is_omissible || bytes[0] != '\0') {
            fields.push_back(
                {index,
                 {&object.image, &value_type_of(*types[index]), bytes.substr(is_omissible ? 1 : 0)},
                 may_be_kept && object.image.has_form(bytes_of(bytes), value_form::kept),
                 is_omissible});
        }
    }
    return fields;
}

void differ::compare_fields(const object_side (&objects)[2], change& made) {
    const vector<field_value> fields[2]{fields_of(objects[old_side]), fields_of(objects[new_side])};
    const vector<const saved_type*>* const types[2]{
        &objects[old_side].image.fields_of(objects[old_side].number),
        &objects[new_side].image.fields_of(objects[new_side].number)};
    const auto partner_of = [&](std::size_t side, std::size_t place) -> const field_value* {
        const field_value& own = fields[side][place];
        const saved_type* const type = (*types[side])[own.index];
        const vector<field_value>& others = fields[1 - side];
        for (std::size_t step = 0, index = place; step < others.size(); ++step, ++index) {
            index = index < others.size() ? index : 0;
            const field_value& other = others[index];
            if (const saved_type* const found = (*types[1 - side])[other.index];
                found == type || is_same_text(found->name, type->name)) {
                return other.is_kept == own.is_kept ? &other : nullptr;
            }
        }
        return nullptr;
    };
    made.is_marked = objects[old_side].image.class_of(objects[old_side].number).name !=
                     objects[new_side].image.class_of(objects[new_side].number).name;
    for (const std::size_t side : {old_side, new_side}) {
        for (std::size_t place = 0; place < fields[side].size(); ++place) {
            const field_value& own = fields[side][place];
            const field_value* const other = partner_of(side, place);
            made.is_marked =
                made.is_marked || (other != nullptr && other->is_omissible != own.is_omissible);
            if (own.is_kept) {
                made.is_marked =
                    made.is_marked || other == nullptr ||
                    (side == old_side && !comparer_.are_equal(own.value, other->value));
            } else if (other == nullptr) {
                values_.add_whole(side, own.value, own.index, made.parts);
            } else if (change* const inner =
                           side == old_side ? values_.compare(own.value, other->value, made.parts)
                                            : nullptr) {
                inner->sides[old_side].index = own.index;
                inner->sides[new_side].index = other->index;
            }
        }
    }
    for (const std::size_t side : {old_side, new_side}) {
        for (const field_value& each : fields[side]) {
            if (made.is_marked && each.is_kept) {
                values_.add_whole(side, each.value, each.index, made.parts);
            }
        }
    }
}

vector<const graph_image::wire*> differ::wires_of(const object_side& object) const {
    vector<const graph_image::wire*> wires;
    for (const graph_image::wire& each : object.image.wires_of(object.number)) {
        if (object.image.id_of(each.target) != nullptr ||
            (!comparer_.ignores_outside && (object.image.outside_of(each.target) != nullptr ||
                                            !moved_slot_of(object.image, each).empty()))) {
            wires.push_back(&each);
        }
    }
    return wires;
}

bool differ::are_wires_equal(const object_side (&objects)[2], const graph_image::wire& before,
                             const graph_image::wire& after) {
    const graph_image& old_image = objects[old_side].image;
    const graph_image& new_image = objects[new_side].image;
    const saved_wire old_wire = parse_wire(*old_image.schema.get(), before.head).value();
    const saved_wire new_wire = parse_wire(*new_image.schema.get(), after.head).value();
    bool is_equal = old_wire.sender.name == new_wire.sender.name &&
                    old_wire.target.name == new_wire.target.name &&
                    old_wire.flags == new_wire.flags &&
                    old_wire.arguments.size() == new_wire.arguments.size() &&
                    comparer_.is_same_object(old_image, before.target, new_image, after.target);
    std::string_view rests[2]{before.constants, after.constants};
    const auto take = [&](std::size_t side, const saved_type& type) -> image_value {
        const std::string_view start = rests[side];
        walker_.pass(type, rests[side]);
        return {&objects[side].image, &type, start.substr(0, start.size() - rests[side].size())};
    };
    for (std::size_t index = 0; is_equal && index < old_wire.arguments.size(); ++index) {
        const saved_wire::argument& old_argument = old_wire.arguments[index];
        const saved_wire::argument& new_argument = new_wire.arguments[index];
        is_equal =
            old_argument.is_constant == new_argument.is_constant &&
            (!old_argument.is_constant || comparer_.are_equal(take(old_side, old_argument.type),
                                                              take(new_side, new_argument.type)));
    }
    return is_equal;
}

void differ::compare_wires(const object_side (&objects)[2], vector<change>& changes) {
    vector<const graph_image::wire*> wires[2]{wires_of(objects[old_side]),
                                              wires_of(objects[new_side])};
    for (const std::size_t side : {old_side, new_side}) {
        ignore_moved_wires(objects[side].image, objects[side].number, wires[side], wires[1 - side]);
    }
    std::size_t same = 0;
    while (same < wires[old_side].size() && same < wires[new_side].size() &&
           are_wires_equal(objects, *wires[old_side][same], *wires[new_side][same])) {
        ++same;
    }
    if (same == wires[old_side].size() && same == wires[new_side].size()) {
        return;
    }
    // A wire is known by its ends. Of several with the same ends, those with equal constants pair
    // up.
    vector<std::uint64_t> ends[2];
    vector<std::uint64_t> wholes[2];
    number_table totals[2];
    for (const std::size_t side : {old_side, new_side}) {
        const graph_image& image = objects[side].image;
        for (const graph_image::wire* const each : wires[side]) {
            const saved_wire wire = parse_wire(*image.schema.get(), each->head).value();
            const std::uint64_t target = image_hasher{image, walker_}.of_handle(each->target) +
                                         key_of_address(image.outside_of(each->target));
            const std::uint64_t hash = ends[side].push_back(
                hash_text(wire.target.name, hash_text(wire.sender.name, target)));
            ++totals[side][hash];
            wholes[side].push_back(hash_text(each->constants, hash + wire.flags));
        }
    }
    const vector<std::size_t> partners = align(wholes[old_side], wholes[new_side]);
    vector<bool> stays[2]{vector<bool>(wires[old_side].size()),
                          vector<bool>(wires[new_side].size())};
    for (std::size_t index = 0; index < partners.size(); ++index) {
        if (partners[index] != no_partner &&
            are_wires_equal(objects, *wires[old_side][index], *wires[new_side][partners[index]])) {
            stays[old_side][index] = stays[new_side][partners[index]] = true;
        }
    }
    for (const std::size_t side : {old_side, new_side}) {
        number_table occurrences;
        for (std::size_t index = 0; index < wires[side].size(); ++index) {
            const std::uint64_t occurrence = occurrences[ends[side][index]]++;
            if (!stays[side][index]) {
                change::side& made =
                    changes
                        .push_back(out_.copy_wire(side, objects[side].image, *wires[side][index]))
                        .sides[side];
                made.index = index;
                made.number = occurrence + (totals[side][ends[side][index]] * occurrence_limit);
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
