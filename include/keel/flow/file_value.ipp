#pragma once

#include <keel/flow/file_value.hpp>

#include <keel/codec/decoder.hpp>
#include <keel/codec/enum_text.hpp>
#include <keel/codec/round_trip.hpp>
#include <keel/core/error.hpp>
#include <keel/format/datum_writer.hpp>
#include <keel/match/gaps.hpp>
#include <keel/match/matcher.hpp>
#include <keel/match/open_variant_tools.hpp>
#include <keel/match/report_builder.hpp>
#include <keel/object/weak.hpp>
#include <keel/value/built_in_shape.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/inspector.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Finds the label of a part in its container's label. For `map<string,Reward>` and the index 1 it
/// is `Reward`. It is empty if the container's label does not show it.
inline std::string_view inner_label(std::string_view label, std::size_t index) {
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t place = 0; place < label.size(); ++place) {
        const char letter = label[place];
        if (depth == 1 && (letter == ',' || letter == '>')) {
            if (index-- == 0) {
                const std::string_view found = label.substr(start, place - start);
                return found == "..." ? std::string_view{} : found;
            }
            start = place + 1;
        }
        start = depth == 0 && letter == '<' ? place + 1 : start;
        depth += (letter == '<' ? 1 : 0) - (letter == '>' ? 1 : 0);
    }
    return {};
}

inline enum_names enum_names_of(const saved_type& type) {
    return {type.definition->enumerators.data(), type.definition->enumerators.size()};
}

held file_value::hold(file_data* data, datum_view view, std::string_view label) {
    if (view.type->code < type_code::list) {
        if (const file_value simple{nullptr, view, label}; !simple.is_named()) {
            return keel_held(simple.leaf_value());
        }
    }
    return hold_untyped(new file_value{data, view, label});
}

type_code file_value::code() const noexcept {
    return view_.type->code == type_code::omissible ? type_code::optional : view_.type->code;
}

added_alternative file_value::alternative() const {
    return {std::string{label_.empty() ? name_of(code()) : label_}, nullptr, view_.type,
            data_.get()->type};
}

void file_value::write(encoder& out) const {
    if (type().plain_size != 0) {
        out.put_bytes(view_.bytes(), type().plain_size);
    } else {
        datum_writer::write(out, type(), *view_.holder);
    }
}

result<held> file_value::opened() const {
    if (code() < type_code::list || code() == type_code::enumeration) {
        return keel_held(leaf_value());
    }
    if (inspector::is_holder(code())) {
        return view_.size() == 0 ? held{} : part_at(0);
    }
    compound items;
    for (std::size_t index = 0; index < view_.size(); ++index) {
        value next{part_at(index)};
        if (code() == type_code::map && index % 2 == 1) {
            items.back() = compound{std::move(items.back()), std::move(next)};
        } else {
            items.push_back(std::move(next));
        }
    }
    return keel_held(value{std::move(items)});
}

result<held> file_value::read_as(const shape& to, bool& is_mismatch) const {
    // Write the value as a clone does, so that its handles lead to the same objects. Then read it
    // back by the rules of a load.
    round_trip bytes{nesting{default_nesting_limit}, encoder::purpose::copy};
    write(bytes.out);
    if (bytes.out.failure) {
        return *bytes.out.failure;
    }
    const file_data& data = *data_.get();
    load_context none;
    decoder in = bytes.reader(conversion_services::current_or(none));
    report_builder no_report{nullptr};
    gap_follower gaps{in, no_report};
    matcher plans{*data.types, data.policy, in};
    open_variant_tools tools{&*data.types, data.policy, data.type.get()->source, plans, gaps};
    in.gaps = &gaps;
    in.open_variants = &tools;
    const matcher::matched how = plans.match_value(type(), to);
    is_mismatch = !how;
    held made;
    if (how && made.read(to, in, *how)) {
        return made;
    }
    const error cause = how ? in.failure(to.name) : how.error();
    return make_error(cause.code(),
                      {cause.path(), cause.path().empty() ? "" : ": ", cause.reason()});
}

std::string_view file_value::name_at(std::size_t index) const {
    const auto& named = code() == type_code::record ? type().definition->fields : type().parts;
    return index < named.size() ? std::string_view{named[index].name} : std::string_view{};
}

std::string file_value::enum_text() const {
    return enum_names_of(type()).text_of(view_.holder->number());
}

std::optional<any_number> file_value::number_of(std::string_view name) const {
    std::int64_t number = view_.holder->number();
    if (name == enum_text() || enum_names_of(type()).parse(name, number)) {
        return any_number{number};
    }
    return std::nullopt;
}

held file_value::part_at(std::size_t index) const {
    const datum_view inner = view_.part(index);
    if (code() == type_code::variant) {
        return hold(data_.get(), inner, inner.type->name);
    }
    const std::size_t in_label =
        code() == type_code::tuple ? index : (code() == type_code::map ? index % 2 : 0);
    return hold(data_.get(), inner,
                is_named() ? std::string_view{} : inner_label(label_, in_label));
}

value file_value::leaf_value() const {
    switch (code()) {
    case type_code::boolean:
        return view_.holder->number() != 0;
    case type_code::enumeration:
        return view_.holder->number();
    case type_code::string:
    case type_code::asset:
        return view_.holder->bytes();
    case type_code::ref:
        return handles::wrap<ref<any_object>>(view_.holder->target());
    case type_code::weak:
        return handles::wrap<weak<any_object>>(view_.holder->observed());
    default:
        binary_reader in{{{view_.bytes(), type().plain_size}}};
        any_number number;
        held made;
        return get_any_number(in, code(), number) &&
                       made.make_number(built_in_shape(code()), number)
                   ? value{std::move(made)}
                   : value{};
    }
}

} // namespace keel::inline KEEL_ABI::detail
