#pragma once

#include <keel/format/schema_writer.hpp>

#include <keel/codec/hidden_members.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/text.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/sections.hpp>
#include <keel/reflect/member_padding.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A key that all types of one name share. It is odd, so it is never the address of a definition.
inline const void* key_of_name(const shape& type) noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<const void*>(static_cast<std::uintptr_t>(type.identity->id | 1U));
}

/// Levels that are just as the file had them share a key, and so a definition.
inline const void* definition_key(const kept_class::level& level) noexcept {
    return level.differs ? static_cast<const void*>(&level) : level.saved;
}

/// Writes a type's code, and the length or the number of parts if that kind of type has one.
inline void write_type_head(binary_writer& out, type_code code, std::size_t length,
                            std::size_t part_count) {
    out.put(static_cast<std::uint8_t>(code));
    if (code == type_code::array || code == type_code::tuple || code == type_code::variant) {
        out.put_varint(code == type_code::array ? length : part_count);
    }
}

std::uint32_t schema_writer::take_step(binary_writer& out, const shape* type) {
    const bool follows_values = signs_characters || (type == nullptr && !added.all().empty());
    const schema_steps::step* const known = follows_values ? nullptr : steps_.follow(type);
    if (known == nullptr) {
        return take_new_step(out, type);
    }
    out.put_bytes(steps_.bytes_of(*known).data(), known->byte_count);
    return known->index;
}

std::uint32_t schema_writer::take_new_step(binary_writer& out, const shape* type) {
    if (!steps_.is_on_path()) {
        return do_step(out, type);
    }
    catch_up();
    const std::size_t start = out.buffer().size();
    const std::uint32_t index = do_step(out, type);
    // In these cases the answer depends on the values too, or is an error. The last step can be
    // remembered for the files whose open variants have no added alternative.
    if (signs_characters || (added.is_written() && type != nullptr) || !added.all().empty() ||
        has_failed_) {
        steps_.leave();
        return index;
    }
    if (type != nullptr) {
        watched.watch(*type->home);
    }
    steps_.add(type, index, span_of(out.buffer()).subspan(start));
    return index;
}

std::uint32_t schema_writer::do_step(binary_writer& out, const shape* type) {
    if (type == nullptr) {
        scratch_.buffer().shorten(0);
        write_new_definitions(scratch_);
        write_section(out, section::definitions, scratch_);
    } else if (type->code >= type_code::object) {
        return define_shape(*type);
    } else {
        write_shape(out, *type);
    }
    return 0;
}

void schema_writer::catch_up() {
    binary_writer unused;
    for (vector<const shape*> types = steps_.take_undone(); !types.empty(); types.pop_back()) {
        do_step(unused, types.back());
    }
}

void schema_writer::leave_steps() {
    if (steps_.is_on_path()) {
        catch_up();
        steps_.leave();
    }
}

void schema_writer::clear() noexcept {
    numbers_.clear();
    entries_.clear();
    added = {};
    pinned_.clear();
}

std::uint32_t schema_writer::define_shape(const shape& type) {
    if (const std::uint32_t known = numbers_.find(&type); known != 0) {
        return known - 1;
    }
    watched.watch(*type.identity->home);
    // A plugin has its own copy of each shape that it uses, so the type may be known by another.
    const bool is_name_known = numbers_.find(key_of_name(type)) != 0;
    for (std::size_t index = forgotten_; is_name_known && index < entries_.size(); ++index) {
        if (const shape* const other = entries_[index].current;
            other != nullptr && *other->identity == *type.identity) {
            numbers_[&type] = static_cast<std::uint32_t>(index + 1);
            return static_cast<std::uint32_t>(index);
        }
    }
    for (const shape_source base : type.parts) {
        define_shape(base());
    }
    for (const padding_check* const each : type.padding_checks) {
        if (each != nullptr && hides_member(*each)) {
            incomplete_ = *each->class_name;
            has_failed_ = true;
        }
    }
    const std::uint32_t index = add(&type, {.current = &type});
    if (!is_name_known) {
        numbers_[key_of_name(type)] = index + 1;
    }
    return index;
}

std::uint32_t schema_writer::define(const counted_ptr<kept_class>& type) {
    leave_steps();
    const std::uint32_t known = numbers_.find(definition_key(type.get()->levels.back()));
    return known != 0 ? known - 1 : add_levels(type);
}

std::uint32_t schema_writer::define(const saved_definition& type) {
    leave_steps();
    if (numbers_.find(&type) == 0) {
        for (const saved_definition* const base : type.bases) {
            define(*base);
        }
    }
    return add(&type, {.saved = &type});
}

std::uint32_t schema_writer::define_with_state(std::uint32_t base) {
    leave_steps();
    // The key is neither the address of a definition nor a `key_of_name`.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return add(reinterpret_cast<const void*>((std::uintptr_t{base} * 4) + 2), {.base = base});
}

std::uint32_t schema_writer::add_levels(const counted_ptr<kept_class>& type) {
    std::uint32_t index = 0;
    for (const kept_class::level& level : type.get()->levels) {
        index = add(definition_key(level), {.layout = type, .level = &level});
    }
    return index;
}

void schema_writer::write_shape(binary_writer& out, const shape& type, std::size_t depth) {
    if (signs_characters && type.signed_code != type_code::opaque) {
        out.put(static_cast<std::uint8_t>(type.signed_code));
        return;
    }
    write_type_head(out, type.code, type.length,
                    type.parts.size() + (type.is_open() ? added.all().size() : 0));
    if (type.code >= type_code::record) {
        out.put_varint(define_shape(type));
        return;
    }
    has_failed_ = has_failed_ || depth == schema_depth_limit;
    for (std::size_t index = 0; index < type.parts.size() && !has_failed_; ++index) {
        if (type.code == type_code::variant) {
            out.put_string(type.labels[index]());
        }
        write_shape(out, type.parts[index](), depth + 1);
    }
    if (type.is_open()) {
        write_added_alternatives(out, depth + 1);
    }
}

void schema_writer::write_type(binary_writer& out, const saved_type& type,
                               const schema_ptr& source) {
    leave_steps();
    write_type_head(out, type.code, type.length, type.parts.size());
    if (type.definition != nullptr) {
        out.put_varint(add(type.definition, {.source = source, .saved = type.definition}));
    }
    for (const saved_type& part : type.parts) {
        if (type.code == type_code::variant) {
            out.put_string(part.name);
        }
        write_type(out, part, source);
    }
}

void schema_writer::write_new_definitions(binary_writer& out) {
    for (std::size_t index = sent_; index < entries_.size(); ++index) {
        const entry next = entries_[index]; // a copy, because writing it may add entries
        if (next.current != nullptr) {
            write_definition(out, *next.current);
        } else if (next.saved != nullptr) {
            write_definition(out, *next.saved, next.source);
        } else if (next.level != nullptr) {
            write_definition(out, *next.level, *next.layout.get());
        } else {
            out.put(static_cast<std::uint8_t>(type_code::object));
            out.put_string(class_name(next.base));
            out.put_varint(1);
            out.put_varint(next.base);
            write_state_definition(out);
        }
    }
}

std::string_view schema_writer::class_name(std::size_t index) {
    if (index >= entries_.size()) {
        catch_up();
    }
    const entry& found = entries_[index];
    if (found.current != nullptr) {
        return found.current->name;
    }
    return found.level != nullptr ? found.level->name : class_name(found.base);
}

error schema_writer::failure() const {
    if (!incomplete_.empty()) {
        return make_error(errc::wrong_type, {omission_message(incomplete_, {})});
    }
    return make_error(errc::limit_exceeded,
                      {"a type is saved as one that contains it, through codecs alone; "
                       "describe one of them by its members"});
}

void schema_writer::forget_definitions() noexcept {
    numbers_.clear();
    forgotten_ = entries_.size();
}

void schema_writer::roll_back() noexcept {
    numbers_.erase_above(static_cast<std::uint32_t>(sent_));
    entries_.shorten(sent_);
    forgotten_ = forgotten_ < sent_ ? forgotten_ : sent_;
    has_failed_ = false;
    incomplete_ = {};
    steps_.leave();
}

std::uint32_t schema_writer::add(const void* key, entry made) {
    std::uint32_t& number = numbers_[key];
    if (number == 0) {
        entries_.push_back(std::move(made));
        number = static_cast<std::uint32_t>(entries_.size());
    }
    return number - 1;
}

void schema_writer::write_added_alternatives(binary_writer& out, std::size_t depth) {
    added.note_written();
    for (std::size_t index = 0; index < added.all().size() && !has_failed_; ++index) {
        const added_alternative& each = added.all()[index];
        out.put_string(each.label);
        if (each.current != nullptr) {
            pinned_.pin(*each.current->actions->identity->home);
            write_shape(out, *each.current, depth);
        } else {
            write_type(out, *each.saved, each.kept.get()->source);
        }
    }
}

void schema_writer::write_definition(binary_writer& out, const shape& type) {
    out.put(static_cast<std::uint8_t>(type.code));
    if (type.code >= type_code::object) {
        out.put_string(type.name);
        out.put_varint(type.parts.size());
        for (const shape_source base : type.parts) {
            out.put_varint(define_shape(base()));
        }
    }
    out.put_varint(type.enumerators.size() + type.fields.size());
    for (const enumerator_entry& each : type.enumerators) {
        out.put_string(each.notes.name);
        out.put_signed_varint(each.value);
    }
    for (const field_shape& field : type.fields) {
        out.put_string(field.notes.name);
        write_shape(out, field.type());
    }
}

void schema_writer::write_definition(binary_writer& out, const saved_definition& type,
                                     const schema_ptr& source) {
    out.put(static_cast<std::uint8_t>(type.code));
    if (type.code >= type_code::object) {
        out.put_string(type.name);
        out.put_varint(type.bases.size());
        for (const saved_definition* const base : type.bases) {
            out.put_varint(numbers_.find(base) - 1);
        }
    }
    out.put_varint(type.enumerators.size() + type.fields.size());
    for (const saved_enumerator& each : type.enumerators) {
        out.put_string(each.name);
        out.put_signed_varint(each.value);
    }
    for (const saved_type& field : type.fields) {
        out.put_string(field.name);
        write_type(out, field, source);
    }
}

void schema_writer::write_definition(binary_writer& out, const kept_class::level& level,
                                     const kept_class& whole) {
    out.put(static_cast<std::uint8_t>(level.saved->code));
    out.put_string(level.name);
    out.put_varint(level.bases.size());
    for (const std::size_t base : level.bases) {
        out.put_varint(numbers_.find(definition_key(whole.levels[base])) - 1);
    }
    out.put_varint(level.end_field - level.first_field);
    for (std::size_t index = level.first_field; index < level.end_field; ++index) {
        const kept_class::field& field = whole.fields[index];
        out.put_string(field.name());
        if (field.is_omissible) {
            out.put(static_cast<std::uint8_t>(type_code::omissible));
        }
        if (field.current != nullptr) {
            write_shape(out, field.current->type());
        } else {
            write_type(out, *field.saved, whole.source);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
