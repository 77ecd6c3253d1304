#pragma once

#include <keel/json/catalog_export.hpp>

#include <keel/archive/bytes.hpp>
#include <keel/archive/options.hpp>
#include <keel/catalog/class_info.hpp>
#include <keel/catalog/labelled_types.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/catalog/member_info.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/core/number.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/body_index.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/old_names_printer.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/json/shape_printer.hpp>
#include <keel/json/value_printer.hpp>
#include <keel/json/wide_string_marker.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/value/data_type.hpp>
#include <keel/value/held.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/routes.hpp>
#include <keel/wire/port.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// The type under an enum, such as `u8`.
inline std::string number_type_of(const shape& type) {
    return concatenate({type.is_signed_enum ? "i" : "u", 8 * type.actions->size});
}

/// Does the work of `catalog_to_json`.
class catalog_printer {
public:
    catalog_printer(const catalog& types, const load_context& context) noexcept
        : types_(types), context_(context) {}

    /// `host` may be null.
    inline result<std::string> print(const host_names* host);

private:
    inline void print_flag(json_layout::group& owner, std::string_view key, bool is_set);

    /// Prints a key and a string, unless the string is empty.
    inline void print_text(json_layout::group& owner, std::string_view key, std::string_view text);

    /// Prints the conversions between the types that signals and slots take, and types inside them.
    inline void print_conversions(json_layout::group& file);

    /// Prints the types that an open variant may hold, by their labels, if there is such a variant.
    inline void print_labels(json_layout::group& file);

    /// Prints the indices of the parameters that a slot may change.
    inline void print_references(json_layout::group& member, slice<const std::size_t> indices);

    inline void print_class(const class_info& info);
    inline void print_members(json_layout::group& owner, std::string_view key,
                              const std::vector<member_info>& members, member_kind kind);
    inline void print_member(const member_info& member);

    /// Prints the attributes that can be saved. `keel::read_only` has a key of its own.
    inline void print_attributes(json_layout::group& member,
                                 std::span<const attribute_info> attributes);

    /// Prints a key, and a value as a level would have it. It leaves out one that owns objects,
    /// because only a whole file can list those.
    inline void print_value(json_layout::group& owner, std::string_view key, part given);

    /// Prints a struct's fields, or an enum's enumerators.
    inline void print_definition(const shape& type);

    /// A struct's fields with their defaults. It gets those by loading a struct with no fields.
    [[nodiscard]] inline std::vector<member_info> struct_members(const shape& type) const;

    const catalog& types_;
    const load_context& context_;
    json_layout out_;
    shape_printer shapes_{out_, types_};
};

result<std::string> catalog_printer::print(const host_names* host) {
    json_layout::group file{out_, '{', json_layout::many_lines};
    file.key("keel_catalog");
    out_.integer(1);
    file.key("classes");
    json_layout::group classes{out_, '{', json_layout::many_lines};
    for (const class_info* const each : types_.classes()) {
        classes.key(each->name());
        print_class(*each);
    }
    classes.close();
    if (host != nullptr) {
        file.key("host");
        print_host(out_, *host);
    }
    print_conversions(file);
    print_labels(file);
    file.key("types");
    json_layout::group named{out_, '{', json_layout::many_lines};
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t index = 0; index < shapes_.named.size(); ++index) {
        named.key(shapes_.named[index].name);
        print_definition(*shapes_.named[index].type);
    }
    named.close();
    file.close();
    if (out_.has_bad_name) {
        return error{errc::bad_value, "a name or a comment is not UTF-8"};
    }
    out_.text += '\n';
    return out_.text.take();
}

void catalog_printer::print_flag(json_layout::group& owner, std::string_view key, bool is_set) {
    owner.key(key);
    out_.boolean(is_set);
}

void catalog_printer::print_text(json_layout::group& owner, std::string_view key,
                                 std::string_view text) {
    if (!text.empty()) {
        owner.key(key);
        out_.name(text);
    }
}

void catalog_printer::print_conversions(json_layout::group& file) {
    vector<const shape*> port_types;
    const auto add_type = [&port_types](const shape& type) {
        if (std::find(port_types.begin(), port_types.end(), &type) == port_types.end()) {
            port_types.push_back(&type);
        }
        return false;
    };
    for (const class_info* const info : types_.classes()) {
        for (const port* const each : keel_layers(*info).back()->ports) {
            for (const parameter& wanted : each->parameters) {
                any_shape_in(wanted.type(), add_type);
            }
        }
    }
    file.key("conversions");
    json_layout::group all{out_, '[', json_layout::many_lines};
    for (const shape* const from : port_types) {
        for (const shape* const to : port_types) {
            if (find_conversion(*from, *to) != nullptr) {
                all.item();
                json_layout::group pair{out_, '[', json_layout::one_line};
                for (const shape* const end : {from, to}) {
                    pair.item();
                    shapes_.print(*end);
                }
                pair.close();
            }
        }
    }
    all.close();
}

void catalog_printer::print_labels(json_layout::group& file) {
    const labelled_types labelled{types_};
    bool has_open_variant = false;
    labelled.for_each([&has_open_variant](std::string_view, const shape& type) {
        has_open_variant = has_open_variant || type.is_open();
    });
    if (!has_open_variant) {
        return;
    }
    file.key("labels");
    json_layout::group all{out_, '{', json_layout::many_lines};
    labelled.for_each([&](std::string_view label, const shape& type) {
        all.key(label);
        shapes_.print(type);
    });
    all.close();
}

void catalog_printer::print_references(json_layout::group& member,
                                       slice<const std::size_t> indices) {
    if (!indices.empty()) {
        member.key("by_reference");
        json_layout::group all{out_, '[', json_layout::one_line};
        for (const std::size_t index : indices) {
            all.item();
            out_.integer(static_cast<std::int64_t>(index));
        }
        all.close();
    }
}

void catalog_printer::print_class(const class_info& info) {
    json_layout::group whole{out_, '{', json_layout::many_lines};
    whole.key("bases");
    out_.names(keel_codec(info).form().parts, json_layout::one_line,
               [](shape_source base) { return base().name; });
    print_flag(whole, "is_facet", info.type().is_facet());
    print_flag(whole, "can_create", info.can_create());
    print_text(whole, "comment", info.comment());
    const std::vector<member_info> members = info.members(context_);
    print_members(whole, "fields", members, member_kind::field);
    print_members(whole, "signals", members, member_kind::signal);
    print_members(whole, "slots", members, member_kind::slot);
    const vector<const shape*> lineage = lineage_shapes(info);
    print_old_names(out_, shapes_, whole, slice_of(lineage));
    whole.close();
}

void catalog_printer::print_members(json_layout::group& owner, std::string_view key,
                                    const std::vector<member_info>& members, member_kind kind) {
    owner.key(key);
    json_layout::group all{out_, '[', json_layout::many_lines};
    for (const member_info& each : members) {
        if (each.kind == kind) {
            all.item();
            print_member(each);
        }
    }
    all.close();
}

void catalog_printer::print_member(const member_info& member) {
    json_layout::group whole{out_, '{', json_layout::one_line};
    print_text(whole, "name", member.name);
    if (member.type) {
        whole.key(member.kind == member_kind::field ? "type" : "returns");
        shapes_.print(*keel_shape(member.type));
    }
    if (member.kind != member_kind::field) {
        whole.key("parameters");
        json_layout::group parameters{out_, '[', json_layout::one_line};
        for (const data_type& each : member.parameters) {
            parameters.item();
            shapes_.print(*keel_shape(each));
        }
        parameters.close();
        print_references(whole, span_of(member.by_reference));
    }
    print_value(whole, "default", keel_view(member.default_value));
    if (member.range) {
        whole.key("range");
        json_layout::group ends{out_, '[', json_layout::one_line};
        for (const double end : {member.range->lowest, member.range->highest}) {
            std::array<std::byte, sizeof(end)> bytes{};
            store_number(bytes.data(), end);
            ends.item();
            out_.numbers(type_code::f64, bytes.data(), 1);
        }
        ends.close();
    }
    if (member.kind == member_kind::field && member.type &&
        character_size(*keel_shape(member.type)) != 0) {
        print_flag(whole, "is_character", true);
    }
    if (member.is_transient) {
        print_flag(whole, "is_transient", true);
    }
    if (member.is_read_only) {
        print_flag(whole, "is_read_only", true);
    }
    print_attributes(whole, span_of(member.attributes));
    print_text(whole, "comment", member.comment);
    print_text(whole, "owner", member.owner == nullptr ? "" : shapes_.class_name(*member.owner));
    whole.close();
}

void catalog_printer::print_attributes(json_layout::group& member,
                                       std::span<const attribute_info> attributes) {
    const auto is_printed = [](const attribute_info& each) {
        return each.value.has_value() && !each.type.is<read_only_t>();
    };
    if (std::none_of(attributes.begin(), attributes.end(), is_printed)) {
        return;
    }
    member.key("attributes");
    json_layout::group all{out_, '[', json_layout::one_line};
    for (const attribute_info& each : attributes) {
        if (is_printed(each)) {
            all.item();
            json_layout::group one{out_, '{', json_layout::one_line};
            one.key("type");
            shapes_.print(*keel_view(each.value).type);
            print_value(one, "value", keel_view(each.value));
            one.close();
        }
    }
    all.close();
}

void catalog_printer::print_value(json_layout::group& owner, std::string_view key, part given) {
    const save_options options{.ids = ids::none};
    if (given.type == nullptr || given.type->actions->write == nullptr) {
        return;
    }
    const result<byte_buffer> bytes = save_bytes(types_, {given.type, given.address}, options);
    saved_message saved;
    body_index index{options.limits.nesting};
    if (bytes && saved.open(*bytes) && saved.object_count() == 0 && index.build(saved)) {
        mark_wide_strings(types_, saved, given.type);
        owner.key(key);
        value_printer{out_, saved, index, options.limits, nullptr}.print(saved.root_type);
    }
}

void catalog_printer::print_definition(const shape& type) {
    json_layout::group whole{out_, '{', json_layout::many_lines};
    if (type.code == type_code::record) {
        print_members(whole, "fields", struct_members(type), member_kind::field);
    } else {
        if (type.enum_values != enum_kind::names) {
            print_text(whole, "values",
                       type.enum_values == enum_kind::numbers ? "numbers" : "flags");
        }
        print_text(whole, "number_type", number_type_of(type));
        whole.key("enumerators");
        json_layout::group all{out_, '[', json_layout::many_lines};
        for (const enumerator_entry& each : type.enumerators) {
            all.item();
            json_layout::group one{out_, '{', json_layout::one_line};
            print_text(one, "name", each.notes.name);
            one.key("value");
            out_.integer(each.value);
            print_text(one, "comment", each.notes.comment());
            one.close();
        }
        all.close();
    }
    const shape* const owner = &type;
    print_old_names(out_, shapes_, whole, {&owner, 1});
    whole.close();
}

std::vector<member_info> catalog_printer::struct_members(const shape& type) const {
    const std::array<std::byte, 1> nothing{};
    const plan no_fields;
    decoder in{context_, nesting{default_nesting_limit}};
    in.begin({nothing});
    held sample;
    const bool is_made = type.actions->stand_in == nullptr && sample.read(type, in, &no_fields);
    return struct_members_of(type, is_made ? sample.view().address : nullptr);
}

result<std::string> export_catalog(const catalog& types, const load_context& context,
                                   const host_names* host) {
    return catalog_printer{types, context}.print(host);
}

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI {

result<std::string> catalog_to_json(const catalog& types, const load_context& context) {
    return detail::export_catalog(types, context, nullptr);
}

} // namespace keel::inline KEEL_ABI
