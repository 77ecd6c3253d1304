#pragma once

#include <keel/json/draft_writer.hpp>

#include <keel/codec/type_code.hpp>
#include <keel/core/sort.hpp>

#include <algorithm>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

std::size_t draft_writer::define(const draft_definition& type, bool with_extras) {
    with_extras = with_extras && !type.extras.empty();
    const std::size_t place = (2 * type.number) + (with_extras ? 1 : 0);
    if (place >= indices_.size()) {
        indices_.resize(place + 1);
    }
    if (indices_[place] != 0) {
        return indices_[place] - 1;
    }
    for (const draft_definition* const base : type.bases) {
        define(*base, false);
    }
    defined_.push_back({&type, with_extras});
    indices_[place] = defined_.size();
    return defined_.size() - 1;
}

void draft_writer::write_type(binary_writer& out, const draft_type& type) {
    out.put(static_cast<std::uint8_t>(type.code));
    if (type.definition != nullptr) {
        out.put_varint(define(*type.definition, true));
    } else if (type.code == type_code::array) {
        out.put_varint(type.length);
    } else if (type.code == type_code::tuple || type.code == type_code::variant) {
        out.put_varint(type.parts.size() + type.extras.size());
    }
    const auto write_part = [&](const draft_type& part) {
        if (type.code == type_code::variant) {
            out.put_string(part.name);
        }
        write_type(out, part);
    };
    std::for_each(type.parts.begin(), type.parts.end(), write_part);
    std::for_each(type.extras.begin(), type.extras.end(), write_part);
}

bool draft_writer::has_class(std::string_view name) const noexcept {
    return std::any_of(defined_.begin(), defined_.end(), [name](const entry& each) {
        return each.type->code == type_code::object && each.type->name == name;
    });
}

void draft_writer::write_definitions(binary_writer& out, vector<source_mark>& marks) {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t index = 0; index < defined_.size(); ++index) {
        const auto [type, with_extras] = defined_[index];
        marks.push_back({out.buffer().size(), type->source});
        out.put(static_cast<std::uint8_t>(type->code));
        if (type->code >= type_code::object) {
            out.put_string(type->name);
            out.put_varint(type->bases.size());
            for (const draft_definition* const base : type->bases) {
                out.put_varint(define(*base, false));
            }
        }
        out.put_varint(type->enumerators.size() + type->fields.size() +
                       (with_extras ? type->extras.size() : 0));
        write_enumerators(out, type->enumerators);
        const auto write = [&](const draft_field& field) { write_field(out, field, marks); };
        std::for_each(type->fields.begin(), type->fields.end(), write);
        if (with_extras) {
            std::for_each(type->extras.begin(), type->extras.end(), write);
        }
    }
}

void draft_writer::mark_wide_strings(schema& loaded) const {
    for (std::size_t index = 0; index < defined_.size() && index < loaded.definitions.size();
         ++index) {
        const draft_definition& type = *defined_[index].type;
        vector<saved_type>& fields = loaded.definitions[index]->fields;
        auto extra = type.extras.begin();
        for (std::size_t field_index = 0;
             field_index < fields.size() && field_index < type.fields.size() + type.extras.size();
             ++field_index) {
            const draft_field& field =
                field_index < type.fields.size() ? type.fields[field_index] : *extra++;
            saved_type& saved = fields[field_index];
            mark_wide_strings(saved.code == type_code::omissible ? saved.parts[0] : saved,
                              field.type);
        }
    }
}

void draft_writer::mark_wide_strings(saved_type& loaded, const draft_type& type) {
    if (loaded.code != type.code || loaded.parts.size() != type.parts.size() + type.extras.size()) {
        return;
    }
    loaded.is_wide_string = type.is_wide_string && loaded.parts[0].code == type.parts[0].code;
    auto extra = type.extras.begin();
    for (std::size_t index = 0; index < loaded.parts.size(); ++index) {
        mark_wide_strings(loaded.parts[index],
                          index < type.parts.size() ? type.parts[index] : *extra++);
    }
}

void draft_writer::write_enumerators(binary_writer& out, vector<draft_enumerator> all) {
    detail::sort(all, [](const draft_enumerator& left, const draft_enumerator& right) {
        return left.value < right.value;
    });
    for (const draft_enumerator& each : all) {
        out.put_string(each.name);
        out.put_signed_varint(each.value);
    }
}

void draft_writer::write_field(binary_writer& out, const draft_field& field,
                               vector<source_mark>& marks) {
    marks.push_back({out.buffer().size(), field.source});
    out.put_string(field.name);
    if (field.is_omissible) {
        out.put(static_cast<std::uint8_t>(type_code::omissible));
    }
    write_type(out, field.type);
}

} // namespace keel::inline KEEL_ABI::detail
