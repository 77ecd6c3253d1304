#pragma once

#include <keel/value/converter.hpp>

#include <keel/codec/binary.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/codec/numbers.hpp>
#include <keel/codec/operations.hpp>
#include <keel/codec/shared_values.hpp>
#include <keel/codec/time_units.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/text.hpp>
#include <keel/object/cast.hpp>
#include <keel/value/alternatives.hpp>
#include <keel/value/routes.hpp>
#include <keel/value/scalars.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/untyped.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

result<void> converter::write(part from, const shape& to) {
    if (!out_.depth.enter()) {
        return error{errc::limit_exceeded, out_.depth.complaint("the value")};
    }
    from = unwrapped(from);
    result<void> written = from.type == nullptr ? write_empty(to) : write_by_route(from, to);
    out_.depth.leave();
    if (inspector_.failure || out_.failure) {
        return inspector_.failure ? *inspector_.failure : *out_.failure;
    }
    return written;
}

result<void> converter::write_field(part from, const field_shape& field) {
    const std::size_t start = out_.buffer().size();
    const result<void> written = write(from, field.type());
    return written && field.notes.has_range ? check_range(field, start) : written;
}

result<void> converter::write_empty(const shape& to) {
    if (shown_code(to) == type_code::optional) {
        out_.put(std::uint8_t{0});
    } else if (is_handle(to.code)) {
        out_.put_ref(nullptr);
    } else {
        return cannot_convert(nullptr, to);
    }
    return {};
}

result<void> converter::write_by_route(part from, const shape& to) {
    if (to.actions->write == nullptr) {
        return cannot_convert(from.type, to);
    }
    const route way = route_between(*from.type, to);
    if (way != route::same && to.code == type_code::optional && to.parts[0]().is_open()) {
        out_.put(std::uint8_t{1});
        to.parts[0]().write_any(out_, from);
        return {};
    }
    if (untyped_in(from) != nullptr) {
        return write_untyped(from, to);
    }
    if (way != route::same && way != route::user) {
        if (held number; const user_conversion* const found = find_narrowed(from, to, number)) {
            return write_converted(*found, number.view(), to);
        }
    }
    switch (way) {
    case route::same:
        return write_checked(from, to);
    case route::user:
        return write_converted(*find_conversion(*from.type, to), from, to);
    case route::shared_pointer:
        return write_checked(from, *from.type);
    case route::time:
        return write_time(from, to);
    case route::from_stand_in:
        return write(inspector_.stand_in(from), to);
    case route::to_stand_in:
        return write(from, to.actions->stand_in());
    case route::from_holder:
        return write_content(from, from.type->code, inspector::content(from), to);
    case route::to_optional:
        out_.put(std::uint8_t{1});
        return write(from, to.parts[0]());
    case route::to_variant:
        return write_variant(from, to);
    case route::scalar:
        return write_scalar(out_, from, to);
    case route::handle:
        return write_handle(from, to);
    case route::by_position:
        return write_positions(inspector_.children(from), to);
    case route::by_name:
        return write_by_name(from, to);
    case route::to_map:
        return write_map(from, to);
    case route::none:
        break;
    }
    return cannot_convert(from.type, to);
}

result<void> converter::write_checked(part from, const shape& to) {
    result<void> status = ranges_.check_inside(from);
    if (status) {
        to.actions->write(out_, from.address);
    }
    return status;
}

result<void> converter::write_converted(const user_conversion& conversion, part from,
                                        const shape& to) {
    if (!ranges_.has_ranges(to)) {
        conversion.write(out_, from.address);
        return {};
    }
    transfer carrier;
    conversion.write(carrier.out, from.address);
    const result<held> made = carrier.make(to);
    return made ? write_checked(made->view(), to) : made.error();
}

result<void> converter::write_content(part holder, type_code code, part content, const shape& to) {
    if (code == type_code::variant) {
        const result<void> meant = check_alternative(holder, content, to);
        return meant ? write(content, to) : meant;
    }
    if (content.type != nullptr && to.code == type_code::optional &&
        to.actions->stand_in == nullptr && to.parts[0]().code == type_code::optional &&
        content.type->code == type_code::optional) {
        out_.put(std::uint8_t{1}); // an empty optional inside a full one stays inside it
        return write(content, to.parts[0]());
    }
    return write(content, to);
}

result<void> converter::write_variant(part from, const shape& to) {
    const result<std::size_t> chosen = choose_alternative(inspector_, from, to);
    if (!chosen) {
        // A type that is saved as an optional or a variant stands for what that holds.
        return inspector::is_holder(from.type->code) ? write(inspector_.stand_in(from), to)
                                                     : chosen.error();
    }
    out_.put_varint(*chosen);
    return write(from, to.parts[*chosen]());
}

result<void> converter::write_untyped(part from, const shape& to) {
    const untyped_value& untyped = *untyped_in(from);
    const type_code code = untyped.code();
    if (code == to.code) {
        bool is_mismatch = false;
        const result<held> made = untyped.read_as(to, is_mismatch);
        if (made) {
            to.actions->write(out_, made->view().address);
            return {};
        }
        if (!is_mismatch || code >= type_code::record) {
            return made.error();
        }
    }
    if (code == type_code::dynamic) {
        return write(inspector_.open(from), to);
    }
    if (inspector::is_holder(code)) {
        return write_content(from, code, inspector_.open(from), to);
    }
    if (to.actions->stand_in != nullptr) {
        return write(from, to.actions->stand_in());
    }
    if (to.code == type_code::optional) {
        out_.put(std::uint8_t{1});
        return write(from, to.parts[0]());
    }
    if (to.code == type_code::variant) {
        return write_variant(from, to);
    }
    if (code == type_code::enumeration && to.code == type_code::string) {
        out_.put_string(untyped.enum_text());
        return {};
    }
    return write(inspector_.open(from), to);
}

const user_conversion* converter::find_narrowed(part from, const shape& to, held& number) {
    if (from.type->code != type_code::i64 || is_named(*from.type) ||
        to.actions->conversions.empty()) {
        return nullptr;
    }
    for (const shape_source type :
         shapes_of<std::int32_t, std::uint32_t, std::uint64_t, std::int16_t, std::uint16_t,
                   std::int8_t, std::uint8_t>) {
        const user_conversion* const found = find_conversion(type(), to);
        if (found != nullptr && number.make_number(type(), peek(from).number)) {
            return found;
        }
    }
    return nullptr;
}

result<void> converter::write_handle(part from, const shape& to) {
    const object_ptr target = peek(from).target;
    if (target.get() != nullptr && !type_of(*target.get()).is_a(*to.target)) {
        return make_error(errc::wrong_type,
                          {"a ", type_of(*target.get()).name(), " is not a ", to.target->name()});
    }
    out_.put_ref(target.get());
    return {};
}

result<void> converter::write_positions(const vector<part>& items, const shape& to) {
    const std::size_t wanted = fixed_length(to);
    if (wanted != any_length && wanted != items.size()) {
        return make_error(errc::wrong_type,
                          {type_text(to), " takes ", wanted, " values, not ", items.size()});
    }
    if (to.code == type_code::shared_array && !items.empty()) {
        out_.put_varint(new_array_mark);
    }
    if (wanted == any_length || wanted == 0) {
        out_.put_varint(items.size());
    }
    for (std::size_t index = 0; index < items.size(); ++index) {
        result<void> written = to.code == type_code::record
                                   ? write_field(items[index], to.fields[index])
                                   : write(items[index], type_at_position(to, index));
        if (!written) {
            return written;
        }
    }
    return {};
}

result<void> converter::write_by_name(part from, const shape& to) {
    vector<part> items;
    for (const field_shape& field : to.fields) {
        if (const field_shape* const source = field_named(from.type->fields, field.notes.name)) {
            items.push_back(inspector_.field(from, *source));
        }
    }
    return items.size() == to.fields.size() && items.size() == from.type->fields.size()
               ? write_positions(items, to)
               : cannot_convert(from.type, to);
}

result<void> converter::write_time(part from, const shape& to) {
    held made;
    result<void> status;
    made.construct(to, [&](void* storage) {
        status = assign_time(to, storage, count_in(from), from.type->fields[0].notes.name);
    });
    if (status) {
        to.actions->write(out_, made.view().address);
    }
    return status;
}

result<void> converter::write_map(part from, const shape& to) {
    vector<part> items = inspector_.children(from);
    if (from.type->code != type_code::map) {
        vector<part> entries;
        entries.swap(items);
        for (const part each : entries) {
            const part entry = inspector_.plain(each);
            const vector<part> pair = entry.type != nullptr && is_series(entry.type->code)
                                          ? inspector_.children(entry)
                                          : vector<part>{};
            if (pair.size() != 2) {
                return make_error(errc::wrong_type, {type_text(to), " takes pairs"});
            }
            items.push_back(pair[0]);
            items.push_back(pair[1]);
        }
    }
    out_.put_varint(items.size() / 2);
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (result<void> written = write(items[index], to.parts[index % 2]()); !written) {
            return written;
        }
    }
    return {};
}

result<void> converter::check_range(const field_shape& field, std::size_t start) {
    const type_code code = field.type().code;
    binary_reader in{{span_of(out_.buffer()).subspan(start)}};
    leaf written;
    static_cast<void>(get_any_number(in, code, written.number));
    return range_checker::check_field(field, written);
}

result<held> converted(part from, const shape& to) {
    transfer carrier;
    if (const result<void> written = converter{carrier.out}.write(from, to); !written) {
        return written.error();
    }
    return carrier.make(to);
}

} // namespace keel::inline KEEL_ABI::detail
