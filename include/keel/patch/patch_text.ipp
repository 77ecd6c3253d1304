#pragma once

#include <keel/patch/patch_text.hpp>

#include <keel/core/text.hpp>
#include <keel/format/instances.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/patch/wire_entry.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Prints one patch.
class patch_printer {
public:
    patch_printer(const patch_view& patch, value_text& values, bool is_in_full) noexcept
        : patch_(patch), values_(values), is_in_full_(is_in_full) {}

    std::string print() {
        const result<vector<object_change>> changes = patch_.changes();
        for (std::size_t index = 0; changes && index < changes->size(); ++index) {
            print_object((*changes)[index]);
        }
        return std::move(lines_);
    }

private:
    void add_line(text_parts parts) { lines_ += printable(concatenate(parts)) + '\n'; }

    void print_object(const object_change& changed) {
        const change& fields = changed.fields;
        if (changed.number == 0) {
            schema& types = *patch_.schema().types.get();
            const saved_type before = parse_root_type(types, fields.sides[old_side]).value();
            const saved_type after = parse_root_type(types, fields.sides[new_side]).value();
            print_change("root", {&before, &after}, fields, false);
            return;
        }
        const std::string name = values_.name_of_object(changed.number);
        if (fields.is_whole) {
            const std::size_t side = fields.is_insertion() ? new_side : old_side;
            add_line({name, side == new_side ? ": new " : ": removed ",
                      patch_.schema().definition(fields.sides[side].index).name});
            if (is_in_full_ && side == new_side) {
                print_record(name, fields.sides[side]);
            }
        }
        if (!fields.is_whole && fields.parts.empty() && changed.wires.empty() &&
            fields.sides[old_side].number != fields.sides[new_side].number) {
            add_line({name, ": a wire was made and removed again"});
        }
        if (!fields.is_whole && fields.parts.empty() &&
            fields.sides[old_side].key != fields.sides[new_side].key) {
            add_line({name, ": its file leaves out other fields"});
        }
        for (const change& each : fields.parts) {
            const saved_type* types[2]{};
            std::string_view field;
            for (const std::size_t side : {old_side, new_side}) {
                if (each.sides[side].is_present) {
                    const saved_type& own = *patch_.schema().fields_of(
                        fields.sides[side].index)[each.sides[side].index];
                    types[side] = &value_type_of(own);
                    field = own.name;
                }
            }
            if (field == state_fields[0]) {
                add_line({name, each.is_insertion() ? ": is now an instance of a prefab"
                                : each.is_erasure() ? ": is no longer an instance of a prefab"
                                                    : ": its prefab has changed"});
            } else if (field != state_fields[1] && field != state_fields[2]) {
                print_change(concatenate({name, ".", field}), types, each, false);
            } else if (!each.is_insertion() && !each.is_erasure()) {
                add_line({name, field == state_fields[1]
                                    ? ": the ids of the objects inside it have changed"
                                    : ": its pinned or orphaned overrides have changed"});
            }
        }
        for (const change& each : changed.wires) {
            const change::side& own = each.sides[each.is_insertion() ? new_side : old_side];
            const saved_wire wire = parse_wire(patch_.schema(), own.key).value();
            add_line({name, ".", wire.sender.name,
                      each.is_insertion() ? ": wired to " : ": no longer wired to ",
                      values_.name_of_object(wire.target.id), ".", wire.target.name,
                      is_in_full_ ? constants_of(wire, own.value) : "",
                      (wire.flags & wire_is_blocked) != 0 ? ", blocked" : "",
                      (wire.flags & wire_is_once) != 0 ? ", once" : ""});
        }
    }

    /// A line for each field that a new object has.
    void print_record(const std::string& name, const change::side& object) {
        const vector<const saved_type*>& types = patch_.schema().fields_of(object.index);
        const value_parts parts = walker_.split(types, object.value);
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const saved_type& type = *types[index];
            if (type.code != type_code::omissible || parts[index][0] != '\0') {
                add_line({name, ".", type.name, ": ", values_.text(type, parts[index])});
            }
        }
    }

    /// As in `(_, 0.5)`, where the signal gives `_`. It is empty if the wire lists no argument.
    std::string constants_of(const saved_wire& wire, std::string_view rest) {
        std::string all;
        for (const saved_wire::argument& each : wire.arguments) {
            all += all.empty() ? "(" : ", ";
            const std::string_view start = rest;
            all += each.is_constant && walker_.pass(each.type, rest)
                       ? values_.text(each.type, start.substr(0, start.size() - rest.size()))
                       : "_";
        }
        return all.empty() ? all : all + ')';
    }

    /// With `is_in_set`, the change has no value.
    void print_change(const std::string& path, const saved_type* const (&types)[2],
                      const change& place, bool is_in_set) {
        const value_walker::level entered{walker_};
        const auto value_of = [&](std::size_t side) {
            return is_in_set ? "" : " " + values_.text(*types[side], place.sides[side].value);
        };
        if (place.is_insertion() || place.is_erasure()) {
            add_line({path, place.is_insertion() ? ": added" : ": removed",
                      value_of(place.is_insertion() ? new_side : old_side)});
        } else if (place.is_whole) {
            add_line({path, ":", value_of(old_side), " ->", value_of(new_side)});
        }
        for (std::size_t index = 0; entered.fits() && index < place.parts.size(); ++index) {
            const change& each = place.parts[index];
            const std::size_t named = each.is_erasure() ? old_side : new_side;
            const saved_type* inner[2]{};
            for (const std::size_t side : {old_side, new_side}) {
                inner[side] = each.sides[side].is_present
                                  ? &type_of_change(*types[side], each.sides[side])
                                  : nullptr;
            }
            const bool has_key = types[named]->code == type_code::map || place.is_marked;
            const std::string_view key = each.sides[named].key;
            print_change(
                path + values_.step_to(*types[named], each.sides[named].index, has_key ? key : ""),
                inner, each, place.is_marked);
        }
    }

    const patch_view& patch_;
    value_text& values_;
    bool is_in_full_;
    value_walker walker_;
    std::string lines_;
};

std::string patch_value_text::name_of_object(object_id number) const {
    const id_record* const id = number != 0 ? data_.objects[number - 1].id.get() : nullptr;
    if (id == nullptr) {
        return number == 0 ? "null" : "(outside the graph)";
    }
    return name_for(id);
}

std::string text_of(const patch_view& patch) {
    patch_value_text values{patch.data};
    return patch_printer{patch, values, false}.print();
}

std::string full_text_of(const patch_view& patch, patch_value_text& values) {
    return patch_printer{patch, values, true}.print();
}

} // namespace keel::inline KEEL_ABI::detail
