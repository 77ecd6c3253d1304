#include "type_table.hpp"

#include <keel/format/instances.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace tool::merging {
namespace {

/// Gives a number for a definition that a signature mentions.
using definition_number = function_ref<std::uint64_t(const saved_definition*)>;

constexpr auto by_address = [](const saved_definition* each) -> std::uint64_t {
    return reinterpret_cast<std::uintptr_t>(each);
};

void write_signature(binary_writer& out, const saved_type& type, definition_number number_of) {
    out.put(static_cast<std::uint8_t>(type.code));
    out.put_varint(type.code == type_code::array ? type.length : type.parts.size());
    out.put_varint(type.definition == nullptr ? 0 : number_of(type.definition));
    for (const saved_type& part : type.parts) {
        out.put_string(part.name);
        write_signature(out, part, number_of);
    }
}

/// Bytes that are equal for two definitions if they are, given that equal numbers mean equal ones.
std::string signature(const saved_definition& type, definition_number number_of) {
    binary_writer out;
    out.put(static_cast<std::uint8_t>(type.code));
    out.put_string(type.name);
    out.put_varint(type.bases.size());
    for (const saved_definition* const each : type.bases) {
        out.put_varint(number_of(each));
    }
    for (const saved_type& field : type.fields) {
        out.put_string(field.name);
        write_signature(out, field, number_of);
    }
    for (const detail::saved_enumerator& each : type.enumerators) {
        out.put_string(each.name);
        out.put_signed_varint(each.value);
    }
    return std::string{chars_of(out)};
}

} // namespace

bool is_same_type(const saved_type& one, const saved_type& other) noexcept {
    const auto is_same_part = [](const saved_type& left, const saved_type& right) {
        return left.name == right.name && is_same_type(left, right);
    };
    return &one == &other || (one.code == other.code && one.definition == other.definition &&
                              (one.code != type_code::array || one.length == other.length) &&
                              std::ranges::equal(one.parts, other.parts, is_same_part));
}

saved_type make_field(std::string_view name, const saved_type& type, bool is_omissible) {
    saved_type field;
    if (is_omissible) {
        field.code = type_code::omissible;
        field.parts.push_back(type).name.clear();
    } else {
        field = type;
    }
    field.name = name;
    return field;
}

saved_type list_type_of(const saved_type& series) {
    saved_type list;
    list.code = type_code::list;
    list.parts = series.parts;
    return list;
}

void copy_wide_marks(const saved_type& from, saved_type& to) noexcept {
    to.is_wide_string = to.is_wide_string || from.is_wide_string;
    for (std::size_t index = 0; index < from.parts.size(); ++index) {
        copy_wide_marks(from.parts[index], to.parts[index]);
    }
}

void type_table::adopt(std::span<const detail::schema_ptr> schemas) {
    schemas_.assign(schemas.begin(), schemas.end());
    std::vector<saved_definition*> all;
    for (const detail::schema_ptr& each : schemas) {
        for (const auto& definition : each.get()->definitions) {
            all.push_back(definition.get());
        }
    }
    // Structs may contain each other. So all count as equal at first, and each round tells apart
    // those that differ in themselves or in what the round before has told apart.
    std::unordered_map<std::string, saved_definition*> firsts;
    for (std::size_t count = 0;; count = firsts.size()) {
        firsts.clear();
        std::unordered_map<const saved_definition*, saved_definition*> next;
        const auto by_group = [&](const saved_definition* each) {
            return by_address(chosen_[each]);
        };
        for (saved_definition* const each : all) {
            next[each] = firsts.emplace(signature(*each, by_group), each).first->second;
        }
        chosen_ = std::move(next);
        if (firsts.size() == count) {
            break;
        }
    }
    for (saved_definition* const each : all) {
        for (const saved_definition*& inherited : each->bases) {
            inherited = chosen_[inherited];
        }
        for (std::size_t index = 0; index < each->fields.size(); ++index) {
            relink(each->fields[index]);
            copy_wide_marks(each->fields[index], chosen_[each]->fields[index]);
        }
        known_definitions_.emplace(signature(*each, by_address), chosen_[each]);
    }
}

void type_table::relink(saved_type& type) const {
    if (type.definition != nullptr) {
        type.definition = chosen_.at(type.definition);
    }
    for (saved_type& part : type.parts) {
        relink(part);
    }
}

const saved_type* type_table::intern(const saved_type& type) {
    binary_writer out;
    write_signature(out, type, by_address);
    saved_type& kept = types_.try_emplace(std::string{chars_of(out)}, type).first->second;
    kept.name.clear();
    copy_wide_marks(type, kept);
    return &kept;
}

const saved_definition* type_table::intern(saved_definition made) {
    const saved_definition*& known = known_definitions_[signature(made, by_address)];
    if (known == nullptr) {
        known = &definitions_.emplace_back(std::move(made));
    }
    return known;
}

keel::result<const layout*> type_table::layout_of(const saved_definition& type) {
    if (const auto known = layouts_.find(&type); known != layouts_.end()) {
        return &known->second;
    }
    detail::binary_reader errors;
    detail::saved_lineage lineage;
    if (!lineage.gather(errors, type)) {
        return errors.failure();
    }
    layout& made = layouts_[&type];
    made.levels = std::move(lineage.levels);
    made.fields = std::move(lineage.fields);
    for (const saved_type* const each : made.fields) {
        made.slots.push_back(
            {each->name, intern(detail::value_type_of(*each)), each->code == type_code::omissible});
    }
    made.is_instance = type.name == detail::instance_class;
    made.is_member = type.name == detail::member_class;
    return &made;
}

} // namespace tool::merging
