#pragma once

#include "input.hpp"
#include "labels.hpp"

#include <keel/codec/encoder.hpp>
#include <keel/document/access.hpp>
#include <keel/format/datum_writer.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/sections.hpp>
#include <keel/json/text_parser.hpp>
#include <keel/pack/index.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Divides the bytes of a file among its classes and its other parts.

namespace tool {

/// How much of a file one class or one other part takes up.
struct usage {
    std::uint64_t objects = 0;
    /// It is negative only for the part "other", if the file is smaller than keel would make it.
    std::int64_t bytes = 0;

    void add(std::uint64_t size) noexcept { bytes += static_cast<std::int64_t>(size); }
};

/// The rows of `keel info`. Their bytes add up to the file's size.
struct breakdown {
    std::map<std::string, usage, std::less<>> classes;
    std::map<std::string_view, usage> parts;

    /// Counts one more object of a class, and gives that class's row.
    usage& add_object(std::string_view class_name) {
        auto found = classes.find(class_name);
        found = found != classes.end() ? found : classes.emplace(class_name, usage{}).first;
        ++found->second.objects;
        return found->second;
    }
};

/// Writes the body again, in the order of a save, and adds the bytes of each object to its class.
/// So a shared array counts for the first object that mentions it. Returns the size of the body.
inline std::size_t measure_body(const keel::document& contents, const keel::limits& limits,
                                breakdown& sizes) {
    namespace detail = keel::detail;
    detail::encoder out{detail::nesting{limits.nesting}};
    std::size_t counted = 0;
    const auto charge = [&](usage& row) {
        row.add(out.buffer().size() - counted);
        counted = out.buffer().size();
    };

    const detail::kept_value& root = detail::document_access::graph_of(contents).root;
    detail::datum_writer::write(out, root.type, root.value);
    charge(sizes.parts["root value"]);
    while (out.has_pending()) {
        const std::size_t next = out.take_pending();
        const keel::any_object& object = *out.objects()[next];
        const detail::kept_data& kept = *detail::kept_of(object);
        const detail::kept_class& layout = *kept.layout.get();
        out.put(out.id_at(next));
        for (std::size_t index = 0; index < kept.values.size(); ++index) {
            detail::datum_writer::write(out, *layout.fields[index].saved, kept.values[index]);
        }
        charge(sizes.add_object(kind_of(object)));
    }
    for (std::size_t index = 0; index < out.objects().size(); ++index) {
        for (const detail::kept_wire& wire : detail::kept_of(*out.objects()[index])->wires) {
            for (const std::optional<detail::kept_value>& constant : wire.constants) {
                if (constant) {
                    detail::datum_writer::write(out, constant->type, constant->value);
                }
            }
        }
    }
    charge(sizes.parts["wires"]);
    return counted;
}

/// Adds each known section, with its tag and its length. Returns the size of them all.
inline std::size_t measure_tables(const keel::detail::frame& message, breakdown& sizes) {
    using keel::detail::section;
    keel::detail::binary_reader in{{message.tables}};
    keel::detail::section_table sections;
    static_cast<void>(sections.read(in)); // the load has read them once
    std::size_t counted = 0;
    for (const auto& [kind, name] :
         {std::pair{section::definitions, "schema"}, std::pair{section::root, "schema"},
          std::pair{section::objects, "object table"}, std::pair{section::wires, "wires"},
          std::pair{section::ids, "ids"}, std::pair{section::instances, "header"},
          std::pair{section::assets, "asset keys"}}) {
        if (const std::size_t size = sections[kind].bytes.size(); size != 0) {
            keel::detail::binary_writer heading;
            heading.put(static_cast<std::uint8_t>(kind));
            heading.put_varint(size);
            sizes.parts[name].add(heading.buffer().size() + size);
            counted += heading.buffer().size() + size;
        }
    }
    return counted;
}

inline keel::result<breakdown> measure_binary(const input& file, const keel::limits& limits) {
    return keel::detail::open_frame(file.bytes).transform([&](const keel::detail::frame& message) {
        constexpr std::size_t framing = keel::detail::header_size + keel::detail::checksum_size;
        breakdown sizes;
        sizes.parts["header"].add(framing);
        const std::size_t counted =
            framing + measure_body(file.contents, limits, sizes) + measure_tables(message, sizes);
        sizes.parts["other"].bytes =
            static_cast<std::int64_t>(file.bytes.size()) - static_cast<std::int64_t>(counted);
        return sizes;
    });
}

/// Divides a text at the start of each of its outermost keys, and at the start of each object.
inline breakdown measure_tape(const input& file, const keel::detail::json_tape& tape) {
    using node = keel::detail::json_tape::node;
    const std::map<std::string_view, std::string_view> parts_by_key{
        {"keel", "header"}, {"root", "root value"},      {"objects", "header"},
        {"wires", "wires"}, {"arrays", "shared arrays"}, {"schema", "schema"},
        {"ports", "other"}};
    breakdown sizes;
    usage* current = &sizes.parts["header"];
    std::size_t counted = 0;
    const auto start_part = [&](std::size_t offset, usage& next) {
        std::exchange(current, &next)->add(offset - counted);
        counted = offset;
        return true;
    };

    // A document has its objects in the text's order.
    // The stubs for objects inside instances have no entries of their own.
    std::vector<const keel::any_object*> objects;
    for (const auto& each : keel::detail::document_access::graph_of(file.contents).objects) {
        if (keel::kept_class_name(*each.get()) != keel::detail::member_class) {
            objects.push_back(each.get());
        }
    }
    auto object = objects.begin();
    const auto begin_object = [&](node each) {
        return start_part(tape.offset(each), sizes.add_object(kind_of(**object++)));
    };
    const auto begin_key = [&](node key) {
        const std::string_view name = tape.string(key);
        start_part(tape.offset(key), sizes.parts[parts_by_key.at(name)]);
        return name != "objects" || tape.for_each_item(tape.find(0, name), begin_object);
    };
    static_cast<void>(tape.for_each_item(0, begin_key));
    current->add(file.bytes.size() - counted);
    return sizes;
}

inline keel::result<breakdown> measure(const input& file, const keel::limits& limits) {
    if (file.kind == form::binary) {
        return measure_binary(file, limits);
    }
    return keel::detail::text_parser::parse(as_text(file.bytes), limits)
        .transform([&](const keel::detail::json_tape& tape) { return measure_tape(file, tape); });
}

/// For a pack, the rows are by the extension of each entry's key, and not by class.
inline breakdown measure_pack(const keel::pack& source, std::uint64_t file_size) {
    constexpr std::size_t framing = keel::detail::preamble_size + keel::detail::pack_trailer_size;
    breakdown sizes;
    sizes.parts["header"].add(framing);
    std::uint64_t end = keel::detail::preamble_size;
    for (const keel::pack_entry& each : source.entries()) {
        const std::string_view name = each.key.substr(each.key.rfind('/') + 1);
        const std::size_t dot = name.rfind('.');
        sizes.add_object(dot == std::string_view::npos ? "no extension" : name.substr(dot))
            .add(each.stored_size);
        sizes.parts["padding"].add(each.offset - end);
        end = each.offset + each.stored_size;
    }
    sizes.parts["index"].add(file_size - end - keel::detail::pack_trailer_size);
    return sizes;
}

} // namespace tool
