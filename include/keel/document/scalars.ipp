#pragma once

#include <keel/document/scalars.hpp>

#include <keel/codec/binary.hpp>
#include <keel/codec/enum_text.hpp>
#include <keel/codec/numbers.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/core/number.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/value/built_in_shape.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

inline value read_saved_number(datum_view from) {
    binary_reader in{{{from.bytes(), from.type->plain_size}}};
    any_number number;
    held made;
    // Neither step can fail, because the bytes and the shape are of the same type.
    static_cast<void>(get_any_number(in, from.type->code, number) &&
                      made.make_number(built_in_shape(from.type->code), number));
    return value{std::move(made)};
}

value read_saved_scalar(datum_view from) {
    switch (from.type->code) {
    case type_code::boolean:
        return value{from.holder->number() != 0};
    case type_code::string:
    case type_code::asset:
        return value{from.holder->bytes()};
    case type_code::enumeration: {
        const auto* const named = find_saved_enumerator(*from.type, from.holder->number());
        return named != nullptr ? value{named->name} : value{from.holder->number()};
    }
    default:
        return read_saved_number(from);
    }
}

/// A string, or a value of one of the program's enums, goes by its names. The program's numbers may
/// differ from the file's. Any other value is taken as the file's number.
inline result<void> write_saved_enum(datum_view to, const value& given) {
    const std::string* const name = given.get_if<std::string>();
    std::int64_t number = 0;
    if (name == nullptr && given.type().enumerators().empty()) {
        const result<std::int64_t> converted = given.as<std::int64_t>();
        if (!converted) {
            return converted.error();
        }
        number = *converted;
    } else {
        const std::string names = name != nullptr ? *name : given.text();
        const vector<saved_enumerator>& enumerators = to.type->definition->enumerators;
        if (!enum_names{enumerators.data(), enumerators.size()}.parse(names, number)) {
            return make_error(errc::unknown_name, {"the file's enum has no enumerator ", names});
        }
    }
    to.holder->set_number(number);
    return {};
}

/// Writes the number at `address`, which has `size` bytes, as a file has it.
inline void store_sized_number(std::byte* place, const void* address, std::size_t size) noexcept {
    switch (size) {
    case 1:
        return copy_little_endian<1>(place, address);
    case 2:
        return copy_little_endian<2>(place, address);
    case 4:
        return copy_little_endian<4>(place, address);
    default:
        return copy_little_endian<8>(place, address);
    }
}

result<void> write_saved_scalar(datum_view to, const value& given) {
    const type_code code = to.type->code == type_code::asset ? type_code::string : to.type->code;
    if (code == type_code::enumeration) {
        return write_saved_enum(to, given);
    }
    const result<value> converted = convert(keel_view(given), built_in_shape(code));
    if (!converted) {
        return converted.error();
    }
    const part exact = keel_view(*converted);
    if (code == type_code::boolean) {
        to.holder->set_number(*static_cast<const bool*>(exact.address) ? 1 : 0);
    } else if (code == type_code::string) {
        to.holder->bytes() = *static_cast<const std::string*>(exact.address);
    } else {
        // A document holds a number as its saved bytes.
        store_sized_number(to.bytes(), exact.address, to.type->plain_size);
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
