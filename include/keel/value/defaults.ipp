#pragma once

#include <keel/value/defaults.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/codec/plan.hpp>
#include <keel/core/number.hpp>
#include <keel/value/held.hpp>
#include <keel/value/routes.hpp>
#include <keel/value/transfer.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// A struct is made as for a file that has none of its fields.
inline result<void> write_default_struct(encoder& out, const shape& type) {
    transfer nothing;
    write_nothing(nothing.out);
    const plan no_fields;
    held made;
    result<void> status =
        nothing.deliver([&](decoder& in) { return made.read(type, in, &no_fields); });
    if (status) {
        type.actions->write(out, made.view().address);
    }
    return status;
}

/// A type's default constructor may give another value than its stand-in's. A read constructs the
/// value first, so one that finds no bytes leaves just that.
inline result<void> write_default_with_stand_in(encoder& out, const shape& type) {
    held made;
    static_cast<void>(
        transfer{}.deliver([&](decoder& in) { return made.read(type, in, nullptr); }));
    if (made.type() == nullptr) {
        return write_default(out, type.actions->stand_in());
    }
    type.actions->write(out, made.view().address);
    return {};
}

/// Zero, or the first enumerator of an enum in which zero has no meaning.
inline void write_default_number(encoder& out, const shape& type) {
    const bool lacks_zero = !type.enumerators.empty() && type.enum_values == enum_kind::names &&
                            find_enumerator(type, 0) == nullptr;
    if (held made; made.make_number(type, any_number{lacks_zero ? type.enumerators[0].value : 0})) {
        type.actions->write(out, made.view().address);
    }
}

result<void> write_default(encoder& out, const shape& type) {
    if (type.actions->stand_in != nullptr) {
        return write_default_with_stand_in(out, type);
    }
    if (type.code == type_code::record) {
        return write_default_struct(out, type);
    }
    if (type.code == type_code::variant) {
        out.put_varint(0);
        return write_default(out, type.parts[0]());
    }
    const std::size_t count = fixed_length(type);
    if (type.actions->from_number != nullptr) {
        write_default_number(out, type);
    } else if (is_handle(type.code)) {
        out.put_ref(nullptr);
    } else if (count == any_length || count == 0) {
        write_nothing(out); // Whatever can be empty is then saved as one zero.
    }
    for (std::size_t index = 0; count != any_length && index < count; ++index) {
        if (result<void> written = write_default(out, type_at_position(type, index)); !written) {
            return written;
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
