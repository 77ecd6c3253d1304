#pragma once

#include <keel/format/instances.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/identity.hpp>
#include <keel/format/sections.hpp>
#include <keel/object/lifetime.hpp>

#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

box<instance_state> exchange_instance(any_object& owner, box<instance_state> state) {
    side_block* const side = state ? side_block_of(owner) : existing_side_block(owner);
    if (side == nullptr) {
        return nullptr;
    }
    if (state) {
        keep_code_for(owner, this_module); // it has the vtable
    }
    return box<instance_state>{
        static_cast<instance_state*>(detail::exchange(side->instance, state.release()))};
}

bool has_state_fields(const saved_definition& type) noexcept {
    bool is_state = type.fields.size() == state_field_count && type.bases.size() == 1 &&
                    type.bases[0]->code == type_code::object && type.name == type.bases[0]->name;
    for (std::size_t index = 0; is_state && index < state_field_count; ++index) {
        const saved_type& field = type.fields[index];
        is_state = field.name == state_fields[index] &&
                   (index == 0 ? field.code == type_code::shared_array &&
                                     field.parts[0].code == type_code::u8
                               : field.code == type_code::string);
    }
    return is_state;
}

void write_state_definition(binary_writer& out) {
    out.put_varint(state_field_count);
    for (std::size_t index = 0; index < state_field_count; ++index) {
        out.put_string(state_fields[index]);
        if (index == 0) {
            out.put(static_cast<std::uint8_t>(type_code::shared_array));
        }
        out.put(static_cast<std::uint8_t>(index == 0 ? type_code::u8 : type_code::string));
    }
}

void write_state(encoder& out, const instance_state& state) {
    const array_block* const base = state.base.get();
    if (base == nullptr) {
        out.put_varint(empty_array_mark);
    } else if (out.begin_array({state.base, &identity_of<std::uint8_t>}, false)) {
        out.put_varint(base->size);
        out.put_bytes(base->elements, base->size);
        out.end_array(state.base);
    }
    out.put_string(state.ids);
    out.put_string(state.notes);
}

array_ptr byte_array(std::span<const std::byte> bytes) {
    array_ptr made = allocate_array<std::uint8_t>(bytes.size());
    std::memcpy(made.get()->elements, bytes.data(), bytes.size());
    made.get()->size = bytes.size();
    return made;
}

bool read_state_field(decoder& in, std::size_t index, instance_state& state) {
    if (index != 0) {
        return in.get_string(index == 1 ? state.ids : state.notes);
    }
    const auto read_bytes = [](codec_input& from, array_ptr& block, const plan*) {
        std::size_t count = 0;
        const std::byte* bytes = nullptr;
        if (!from.get_count(count) || !from.take(count, bytes)) {
            return false;
        }
        block = byte_array({bytes, count});
        return count != 0 || from.fail_damaged("a shared array has no elements");
    };
    return in.get_array(state.base, identity_of<std::uint8_t>, nullptr, read_bytes);
}

bool read_state(decoder& in, any_object& owner) {
    box<instance_state> state = make_box<instance_state>();
    for (std::size_t index = 0; index < state_field_count; ++index) {
        if (!read_state_field(in, index, *state)) {
            return in.blame_field(state_fields[index]);
        }
    }
    exchange_instance(owner, std::move(state));
    return in.spend(sizeof(side_block) + sizeof(instance_state));
}

void write_instance_section(binary_writer& out, file_bytes listed_ids) {
    binary_writer contents;
    contents.put(instances_version);
    contents.put_bytes(listed_ids.bytes.data(), listed_ids.bytes.size());
    write_section(out, section::instances, contents);
}

result<void> check_instance_version(file_bytes contents) {
    if (contents.bytes[0] == std::byte{instances_version}) {
        return {};
    }
    return make_error(errc::newer_format, {"the file has instances in a form that this keel does "
                                           "not know; update the program"});
}

bool has_instance_section(const frame& message) {
    binary_reader in{{message.tables}};
    section_table sections;
    return sections.read(in) && !sections[section::instances].bytes.empty();
}

} // namespace keel::inline KEEL_ABI::detail
