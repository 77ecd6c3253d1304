#pragma once

#include <keel/flow/value_codec.hpp>

#include <keel/catalog/labelled_types.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/text.hpp>
#include <keel/flow/file_value.hpp>
#include <keel/flow/value_reader.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/match/plans.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/untyped.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

inline void put_alternative(encoder& out, alternative_index index) {
    out.put_varint(static_cast<std::uint8_t>(index));
}

/// Writes `number` as a Number. If it does not fit, it writes nothing and returns false.
template <class Number>
bool write_number_as(encoder& out, alternative_index index, const any_number& number) {
    Number converted{};
    if (!number.convert_to(converted)) {
        return false;
    }
    put_alternative(out, index);
    write_value(out, converted);
    return true;
}

/// Writes a bool, a number or a string. Whole numbers become 64 bits wide.
inline void write_scalar_alternative(encoder& out, part item) {
    const leaf found = peek(item);
    if (item.type->code == type_code::string) {
        put_alternative(out, alternative_index::string);
        out.put_string(found.text);
    } else if (item.type->code == type_code::boolean) {
        write_number_as<bool>(out, alternative_index::boolean, found.number);
    } else if (item.type->code == type_code::f32) {
        write_number_as<float>(out, alternative_index::f32, found.number);
    } else if (item.type->code == type_code::f64) {
        write_number_as<double>(out, alternative_index::f64, found.number);
    } else if (!write_number_as<std::int64_t>(out, alternative_index::i64, found.number)) {
        write_number_as<std::uint64_t>(out, alternative_index::u64, found.number);
    }
}

inline void write_weak_alternative(encoder& out, any_object* target) {
    put_alternative(out, alternative_index::weak_object);
    out.put_weak(observe(target));
}

/// Writes a value whose type the file adds to the variant.
inline void write_added_alternative(encoder& out, part item) {
    const untyped_value* const untyped = untyped_in(item);
    const file_value* const loaded = untyped != nullptr ? untyped->loaded() : nullptr;
    if (loaded == nullptr && item.type->actions->write == nullptr) {
        out.fail(errc::wrong_type, concatenate({"a graph holds a ", type_text(*item.type),
                                                ", which cannot be saved; give it a description"}));
        return;
    }
    const auto describe_type = [&] {
        return loaded != nullptr ? loaded->alternative()
                                 : added_alternative{added_label(*item.type), item.type};
    };
    const void* const key =
        loaded != nullptr ? static_cast<const void*>(&loaded->type()) : item.type;
    if (out.added == nullptr) { // These bytes will not be read back, so there is no index.
        out.put_string(describe_type().label);
    } else if (const result<std::size_t> index = out.added->find_or_add(key, describe_type)) {
        out.put_varint(static_cast<std::size_t>(alternative_index::first_added) + *index);
    } else {
        out.fail(index.error().code(), index.error().reason());
    }
    if (loaded != nullptr) {
        loaded->write(out);
    } else {
        item.type->actions->write(out, item.address);
    }
}

/// Writes a value whose `ref`s the `cycle_breaker` has weakened. A lone `ref` is saved as a `weak`.
/// One inside a struct has to be saved as the `ref` that it was.
KEEL_NOINLINE inline void write_weakly_held(encoder& out, const untyped_value& source) {
    const result<held> made = out.added != nullptr ? source.opened() : held{};
    const part item = made ? made->view() : part{};
    if (item.type == nullptr) {
        write_weak_alternative(out, nullptr);
    } else if (item.type->code == type_code::ref && !is_named(*item.type)) {
        write_weak_alternative(out, peek(item).target.get());
    } else {
        write_added_alternative(out, item);
    }
}

/// Whether this is a container of `saved_value`s, at any depth. It is written as a compound,
/// because as an added alternative it would make the variant's type contain itself.
inline bool is_container_of(const shape& type, const type_identity& saved_value_type) {
    if ((!is_series(type.code) && type.code != type_code::map) || is_named(type)) {
        return false;
    }
    for (const shape_source inner : type.parts) {
        if (*inner().actions->identity == saved_value_type ||
            is_container_of(inner(), saved_value_type)) {
            return true;
        }
    }
    return false;
}

/// Writes a compound or a container as a compound. A map becomes a compound of pairs.
KEEL_NOINLINE inline void write_as_compound(encoder& out, part whole,
                                            compound_writer write_compound) {
    compound items;
    inspector look;
    bool is_mapped_value = false;
    for (const part each : look.children(whole)) {
        const result<value> item = copy_of(each);
        if (!item) {
            out.fail(item.error().code(), item.error().reason());
            return;
        }
        if (is_mapped_value) {
            items.back() = compound{items.back(), *item};
        } else {
            items.push_back(*item);
        }
        is_mapped_value = whole.type->code == type_code::map && !is_mapped_value;
    }
    put_alternative(out, alternative_index::compound_items);
    write_compound(out, items);
}

/// For bytes that stay in memory. It passes a copy of the value itself, in a shared array of one.
inline void write_passed_value(encoder& out, part item) {
    result<value> copy = copy_of(item);
    if (!copy) {
        out.fail(copy.error().code(), copy.error().reason());
        return;
    }
    const array_ptr block = allocate_array<value>(1);
    append_element<value>(*block.get(), std::move(*copy));
    put_alternative(out, alternative_index::first_added);
    static_cast<void>(out.begin_array({block, &identity_of<value>}, false));
}

inline bool read_passed_value(decoder& in, value& target) {
    std::uint64_t index = 0;
    array_ptr block;
    if (!in.get_varint(index) || !in.get_array(block, identity_of<value>, nullptr, nullptr)) {
        return false;
    }
    target = *static_cast<const value*>(block.get()->elements);
    return true;
}

// Nested compounds recurse through this, so its larger cases are not inlined.
void write_alternative(codec_output& output, part item, const type_identity& saved_value_type,
                       compound_writer write_compound) {
    encoder& out = encoder::of(output);
    if (out.use() == encoder::purpose::transfer) {
        write_passed_value(out, item);
        return;
    }
    out.note_form(value_form::whole);
    item = unwrapped(item);
    if (const untyped_value* const untyped = untyped_in(item);
        untyped != nullptr && untyped->loaded() == nullptr) {
        write_weakly_held(out, *untyped);
    } else if (!is_named(*item.type) && is_scalar(item.type->code)) {
        write_scalar_alternative(out, item);
    } else if (!is_named(*item.type) && item.type->code == type_code::weak) {
        write_weak_alternative(out, peek(item).target.get());
    } else if (item.type->code == type_code::compound ||
               is_container_of(*item.type, saved_value_type)) {
        write_as_compound(out, item, write_compound);
    } else {
        write_added_alternative(out, item);
    }
}

bool is_standard_alternative(codec_input& in, const plan* how) {
    if (in.is_transfer) {
        return false;
    }
    // A damaged index counts as standard, so that `get_alternative` reports it.
    std::uint64_t index = 0;
    return how == nullptr || !binary_reader{in.rest()}.get_varint(index) ||
           index >= how->choices.size() ||
           how->choices[static_cast<std::size_t>(index)].outcome != plan::fate::kept;
}

bool read_other_alternative(codec_input& input, const plan* how, value& target) {
    decoder& in = decoder::of(input);
    if (in.is_transfer) {
        return read_passed_value(in, target);
    }
    const saved_type& variant = *static_cast<const plan_node*>(how)->source;
    constexpr auto first_added = static_cast<std::size_t>(alternative_index::first_added);
    std::size_t index = 0;
    held made;
    if (!in.get_index(index, how->choices.size()) ||
        !added_value_reader::of(in).read(in, variant.parts[index], index - first_added, made)) {
        return false;
    }
    target = value{std::move(made)};
    return true;
}

std::size_t list_content(const value& source, std::size_t first, slice<part> found) {
    part inside = keel_view(source);
    inside.is_fixed = true;
    return list_parts({&inside, 1}, first, found);
}

} // namespace keel::inline KEEL_ABI::detail
