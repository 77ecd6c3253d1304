#pragma once

#include <keel/patch/patch_checker.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/patch/wire_entry.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Checks one patch. Each function returns false for a fault.
class patch_checker final : private value_visitor {
public:
    patch_checker(const patch_data& patch, load_budget budget)
        : patch_(patch), schema_(*patch.schema.get()), is_listed_(patch.objects.size() + 1),
          array_types_(patch.arrays.size()), array_count_(patch.arrays.size()) {
        walker_.set_budget(budget);
    }

    result<void> check_all(const vector<object_change>& changes) {
        for (const object_change& each : changes) {
            if (!is_sound(each)) {
                return walker_.status
                           ? make_error(errc::damaged,
                                        {"the patch is damaged: its changes do not suit its types"})
                           : walker_.status.error();
            }
        }
        return {};
    }

private:
    using side_types = const saved_type* const[2];

    bool is_sound(const object_change& changed) {
        const change& fields = changed.fields;
        if (changed.number > patch_.objects.size() ||
            detail::exchange(is_listed_[changed.number], true)) {
            return false;
        }
        if (changed.number == 0) {
            for (const std::size_t side : {old_side, new_side}) {
                result<saved_type> type = parse_root_type(*schema_.types.get(), fields.sides[side]);
                if (!type) {
                    return false;
                }
                root_types_[side] = std::move(*type);
            }
            return changed.wires.empty() && is_sound({root_types_, root_types_ + 1}, fields);
        }
        bool is_right = patch_.objects[changed.number - 1].id.get() != nullptr &&
                        fields.is_whole == (fields.is_insertion() || fields.is_erasure());
        for (const change::side& each : fields.sides) {
            std::string_view record = each.value;
            is_right =
                is_right &&
                (!each.is_present ||
                 (each.index < schema_.size() &&
                  schema_.definition(each.index).code == type_code::object &&
                  (!fields.is_whole ||
                   (walker_.pass(schema_.fields_of(each.index), record, this) && record.empty()))));
        }
        for (std::size_t index = 0; is_right && index < fields.parts.size(); ++index) {
            is_right = is_field_sound(fields, fields.parts[index]);
        }
        for (std::size_t index = 0; is_right && index < changed.wires.size(); ++index) {
            is_right = is_wire_sound(changed.number, changed.wires[index]);
        }
        return is_right && are_in_order(fields.parts, false) && are_in_order(changed.wires, true);
    }

    bool is_field_sound(const change& object, const change& field) {
        const saved_type* types[2]{};
        for (const std::size_t side : {old_side, new_side}) {
            const vector<const saved_type*>& fields = schema_.fields_of(object.sides[side].index);
            if (field.sides[side].is_present && field.sides[side].index >= fields.size()) {
                return false;
            }
            types[side] = field.sides[side].is_present
                              ? &value_type_of(*fields[field.sides[side].index])
                              : nullptr;
        }
        return is_sound(types, field);
    }

    bool is_wire_sound(object_id sender, const change& wire) {
        const change::side& own = wire.sides[wire.is_insertion() ? new_side : old_side];
        result<saved_wire> parsed = parse_wire(schema_, own.key);
        if (!parsed) {
            return false;
        }
        const saved_wire& head = wires_.push_back(std::move(*parsed));
        std::string_view constants = own.value;
        return wire.is_insertion() != wire.is_erasure() && head.sender.id == sender &&
               head.target.id <= patch_.objects.size() &&
               pass_constants(walker_, head, constants, this) && constants.empty();
    }

    /// No index may come twice on one side. With `must_ascend`, each is above the one before.
    static bool are_in_order(const vector<change>& parts, bool must_ascend) {
        for (const std::size_t side : {old_side, new_side}) {
            vector<bool> is_met;
            std::size_t least = 0;
            for (const change& each : parts) {
                const std::size_t index = each.sides[side].index;
                if (!each.sides[side].is_present) {
                    continue;
                }
                if (must_ascend) {
                    if (index < detail::exchange(least, index + 1)) {
                        return false;
                    }
                    continue;
                }
                is_met.resize(index < is_met.size() ? is_met.size() : index + 1);
                if (detail::exchange(is_met[index], true)) {
                    return false;
                }
            }
        }
        return true;
    }

    bool is_value(const saved_type& type, std::string_view bytes) {
        return walker_.pass(type, bytes, this) && bytes.empty();
    }

    bool is_sound(side_types& types, const change& place) {
        const value_walker::level entered{walker_};
        if (place.is_whole) {
            return (place.is_insertion() ||
                    is_value(*types[old_side], place.sides[old_side].value)) &&
                   (place.is_erasure() || is_value(*types[new_side], place.sides[new_side].value));
        }
        const type_code code = types[old_side]->code;
        const bool is_holder = code == type_code::optional || code == type_code::variant;
        const bool has_keys = code == type_code::map || place.is_marked;
        bool is_right = entered.fits() && code == types[new_side]->code && !is_leaf(code) &&
                        code != type_code::omissible && (!is_holder || place.parts.size() == 1) &&
                        (!place.is_marked || code == type_code::list) &&
                        (has_keys || are_in_order(place.parts, true));
        for (std::size_t index = 0; is_right && index < place.parts.size(); ++index) {
            is_right = is_part_sound(types, place.parts[index], place.is_marked);
        }
        return is_right;
    }

    bool is_part_sound(side_types& whole, const change& inner, bool is_in_set) {
        const type_code code = whole[old_side]->code;
        const bool is_one_sided = inner.is_insertion() || inner.is_erasure();
        const bool has_handles =
            code == type_code::list && (is_handle(whole[old_side]->parts[0].code) ||
                                        is_handle(whole[new_side]->parts[0].code));
        if (is_one_sided ? code != type_code::list && code != type_code::map
                         : is_in_set || has_handles) {
            return false;
        }
        const saved_type* types[2]{};
        for (const std::size_t side : {old_side, new_side}) {
            const change::side& own = inner.sides[side];
            if (!own.is_present) {
                continue;
            }
            const saved_type& type = *whole[side];
            const std::size_t count = code == type_code::variant || code == type_code::optional
                                          ? type.parts.size()
                                          : fixed_count(type);
            const bool is_named = code == type_code::map || is_in_set
                                      ? is_value(type.parts[0], own.key)
                                      : code == type_code::list || own.index < count;
            if (!is_named || (has_handles && !is_in_set &&
                              (!is_handle(type.parts[0].code) || !are_anchors(own.key)))) {
                return false;
            }
            types[side] = &type_of_change(type, own);
            if (types[side]->code == type_code::omissible) {
                return false;
            }
        }
        return is_in_set || is_sound(types, inner);
    }

    [[nodiscard]] bool are_anchors(std::string_view key) const {
        list_anchors anchors;
        bool is_right = key.empty() || anchors.read(key);
        for (const list_anchors::anchor& each : anchors.before) {
            is_right = is_right && each.number <= patch_.objects.size();
        }
        return is_right;
    }

    bool meet_handle(const saved_type&, std::string_view number) override {
        return number_in(number) <= patch_.objects.size();
    }

    bool meet_array(const saved_type& type, std::string_view mention) override {
        const std::uint64_t mark = message_cursor{bytes_of(mention)}.varint();
        if (mark <= new_array_mark || mark - new_array_mark > array_count_) {
            return false;
        }
        const auto index = static_cast<std::size_t>(mark - new_array_mark - 1);
        if (const saved_type* const known = array_types_[index]) {
            return known == &type || comparer_.is_same_type(*known, type);
        }
        std::string_view elements = patch_.arrays[index].elements;
        const std::size_t outer = detail::exchange(array_count_, index);
        const bool is_right = walker_.pass_array(type, elements, this) && elements.empty();
        array_count_ = outer;
        array_types_[index] = &type;
        return is_right;
    }

    const patch_data& patch_;
    const image_schema& schema_;
    value_walker walker_;
    value_comparer comparer_{walker_};
    /// For each number, whether it has had its changes.
    vector<bool> is_listed_;
    /// For each array, the type of its first mention. Every mention must have such a type.
    vector<const saved_type*> array_types_;
    /// They are kept because `array_types_` may point into them.
    saved_type root_types_[2];
    vector<saved_wire> wires_;
    /// How many arrays the value that is being checked may mention.
    std::size_t array_count_;
};

result<void> check_patch(const patch_data& patch, load_budget budget) {
    const result<vector<object_change>> changes = patch_view{patch}.changes(budget);
    if (!changes) {
        return make_error(changes.error().code(), {changes.error().reason()});
    }
    return patch_checker{patch, budget}.check_all(*changes);
}

} // namespace keel::inline KEEL_ABI::detail
