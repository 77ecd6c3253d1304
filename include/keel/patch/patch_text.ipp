#pragma once

#include <keel/patch/patch_text.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/codec/numbers.hpp>
#include <keel/core/text.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/image.hpp>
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
    explicit patch_printer(const patch_view& patch) noexcept : patch_(patch) {}

    std::string print() {
        const result<vector<object_change>> changes = patch_.changes();
        for (std::size_t index = 0; changes && index < changes->size(); ++index) {
            print_object((*changes)[index]);
        }
        return std::move(lines_);
    }

private:
    /// A longer value is cut short.
    static constexpr std::size_t longest_value = 120;

    [[nodiscard]] std::string name_of_object(object_id number) const {
        const id_record* const id =
            number != 0 ? patch_.data.objects[number - 1].id.get() : nullptr;
        if (id == nullptr) {
            return number == 0 ? "null" : "(outside the graph)";
        }
        return name_for(id);
    }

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
        const std::string name = name_of_object(changed.number);
        if (fields.is_whole) {
            const std::size_t side = fields.is_insertion() ? new_side : old_side;
            add_line({name, side == new_side ? ": new " : ": removed ",
                      patch_.schema().definition(fields.sides[side].index).name});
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
            const saved_wire wire =
                parse_wire(patch_.schema(),
                           each.sides[each.is_insertion() ? new_side : old_side].key)
                    .value();
            add_line({name, ".", wire.sender.name,
                      each.is_insertion() ? ": wired to " : ": no longer wired to ",
                      name_of_object(wire.target.id), ".", wire.target.name,
                      (wire.flags & wire_is_blocked) != 0 ? ", blocked" : "",
                      (wire.flags & wire_is_once) != 0 ? ", once" : ""});
        }
    }

    /// With `is_in_set`, the change has no value.
    void print_change(const std::string& path, const saved_type* const (&types)[2],
                      const change& place, bool is_in_set) {
        const value_walker::level entered{walker_};
        const auto value_of = [&](std::size_t side) {
            return is_in_set ? "" : " " + text(*types[side], place.sides[side].value);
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
            print_change(path + step_to(*types[named], each.sides[named], place.is_marked), inner,
                         each, place.is_marked);
        }
    }

    std::string step_to(const saved_type& whole, const change::side& inner, bool is_set) {
        if (whole.code == type_code::map || is_set) {
            return concatenate({"[", text(whole.parts[0], inner.key), "]"});
        }
        if (whole.code == type_code::record || whole.code == type_code::variant) {
            const std::string& name = type_of_change(whole, inner).name;
            return whole.code == type_code::record ? "." + name : concatenate({"<", name, ">"});
        }
        return whole.code == type_code::optional ? "" : concatenate({"[", inner.index, "]"});
    }

    std::string text(const saved_type& type, std::string_view bytes) {
        std::string out;
        print_value(out, type, bytes);
        if (out.size() > longest_value) {
            std::size_t size = longest_value;
            while (size != 0 && (static_cast<unsigned char>(out[size]) & 0xC0U) == 0x80) {
                --size; // to the start of a character
            }
            out.resize(size);
            out += "...";
        }
        return out;
    }

    void print_value(std::string& out, const saved_type& type, std::string_view bytes) {
        message_cursor in{bytes_of(bytes)};
        if (type.code == type_code::boolean) {
            out += in.flag() ? "true" : "false";
        } else if (is_number(type.code)) {
            binary_reader saved{input_of(bytes)};
            any_number number;
            out += get_any_number(saved, type.code, number) ? number.text() : "";
        } else if (is_text(type.code)) {
            out += concatenate({"\"", in.string().substr(0, longest_value), "\""});
        } else if (is_handle(type.code)) {
            out += name_of_object(number_in(bytes));
        } else if (type.code == type_code::enumeration) {
            const vector<saved_enumerator>& names = type.definition->enumerators;
            out += enum_names{names.data(), names.size()}.text_of(in.signed_varint());
        } else if (type.code != type_code::shared_array) {
            print_parts(out, type, bytes);
        } else if (const std::size_t mark = in.count(); mark == empty_array_mark) {
            out += "[]";
        } else {
            saved_type list = type;
            list.code = type_code::list;
            print_parts(out, list, patch_.data.arrays[mark - new_array_mark - 1].elements);
        }
    }

    /// It stops once the text is too long, which also bounds its depth.
    void print_parts(std::string& out, const saved_type& type, std::string_view bytes) {
        const value_walker::level entered{walker_};
        const value_parts parts = entered.fits() ? walker_.split(type, bytes) : value_parts{};
        const bool is_wrapper = type.code == type_code::optional ||
                                type.code == type_code::omissible ||
                                type.code == type_code::variant;
        const bool has_keys = type.code == type_code::record || type.code == type_code::map;
        if (is_wrapper) {
            out += parts.size() == 0 ? "null" : "";
            out += type.code == type_code::variant && parts.size() != 0
                       ? type.parts[parts.choice].name + " "
                       : "";
        } else {
            out += has_keys ? '{' : '[';
        }
        for (std::size_t index = 0; index < parts.size() && out.size() <= longest_value; ++index) {
            const saved_type& inner = type_of_part(type, index, parts.choice);
            if (index != 0) {
                out += type.code == type_code::map && index % 2 != 0 ? ": " : ", ";
            }
            out += type.code == type_code::record ? inner.name + ": " : "";
            print_value(out, inner, parts[index]);
        }
        if (!is_wrapper) {
            out += has_keys ? '}' : ']';
        }
    }

    const patch_view& patch_;
    value_walker walker_;
    std::string lines_;
};

std::string text_of(const patch_view& patch) {
    return patch_printer{patch}.print();
}

} // namespace keel::inline KEEL_ABI::detail
