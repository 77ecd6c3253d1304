#pragma once

#include <keel/instance/error_origin.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/place.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A message that is read once more, to learn where its parts lie.
struct message_places {
    /// It refers to the message. After a failure it has no `values`.
    explicit message_places(const frame& source) : message(source) {
        const result<typed_value> root = read_message(graph, source, {.memory = ~std::uint64_t{0}});
        if (!root) {
            return;
        }
        graph.root = *root;
        values.resize(graph.nodes.size() + 1);
        value_walker walker;
        std::string_view rest = chars_of(source.body);
        const char* start = rest.data();
        walker.pass(*root->type, rest);
        values[0] = {start, static_cast<std::size_t>(rest.data() - start)};
        for (std::size_t left = graph.nodes.size(); left != 0; --left) {
            const object_id number = number_in(rest);
            rest.remove_prefix(sizeof(object_id));
            start = rest.data();
            walker.pass(graph[number].type->fields, rest);
            values[number] = {start, static_cast<std::size_t>(rest.data() - start)};
        }
    }

    [[nodiscard]] std::uint64_t offset_of(std::string_view bytes) const noexcept {
        return message.offset + static_cast<std::size_t>(bytes_of(bytes) - message.body.data());
    }

    /// Whether the offset is in the bytes, or at their end, where a refused value leaves the
    /// reader.
    [[nodiscard]] bool is_in(std::uint64_t offset, std::string_view bytes) const noexcept {
        return offset >= offset_of(bytes) && offset - offset_of(bytes) <= bytes.size();
    }

    frame message;
    saved_graph graph;
    /// The bytes of the root value, and then of each object's fields by its number.
    vector<std::string_view> values;
};

/// One call of `trace_to_source`. The source's objects are the graph's first nodes.
class error_tracer {
public:
    error_tracer(const error& cause, const stub_graph& graph, const written_graph& written,
                 const frame& source)
        : cause_(cause), graph_(graph), written_(written), expanded_(written.message()),
          source_(source), offset_(cause.offset().value_or(0)) {}

    /// Adds the place to a copy of the error that has no offset.
    void trace(error& traced) {
        if (expanded_.values.empty() || source_.values.empty()) {
            return;
        }
        if (expanded_.is_in(offset_, expanded_.values[0])) {
            return traced.set_offset(same_place(expanded_.values[0], source_.values[0]));
        }
        pending_.push_back({expanded_.graph.root.type, source_.graph.root.type});
        for (object_id number = 1; number <= expanded_.graph.size(); ++number) {
            const object_id node = written_.nodes[number - 1];
            const bool is_ordinary = node <= source_.graph.size();
            if (expanded_.is_in(offset_, expanded_.values[number])) {
                return is_ordinary ? trace_field(number, node, traced)
                                   : name_place(node, path_in_class(), traced);
            }
            if (is_ordinary) {
                pair_classes(*expanded_.graph[number].type->definition,
                             *source_.graph[node].type->definition);
            }
        }
        pair_wires();
        pair_types();
        if (found_ != nullptr) {
            return traced.set_offset(*found_);
        }
        trace_override_type(traced);
    }

private:
    /// A type of the expanded message, and the one in the source that it is a copy of.
    struct type_pair {
        const saved_type* copy;
        const saved_type* original;
    };

    /// The offset in the `original` of a value. If expanding has changed its size, by dropping a
    /// handle or by moving a shared array, that is its start.
    [[nodiscard]] std::uint64_t same_place(std::string_view copy, std::string_view original) const {
        return source_.offset_of(original) +
               (copy.size() == original.size() ? offset_ - expanded_.offset_of(copy) : 0);
    }

    void trace_field(object_id number, object_id node, error& traced) const {
        value_walker walker;
        const value_parts copies =
            walker.split(expanded_.graph[number].type->fields, expanded_.values[number]);
        const value_parts originals =
            walker.split(source_.graph[node].type->fields, source_.values[node]);
        traced.set_offset(source_.offset_of(source_.values[node]));
        for (std::size_t index = 0; index < copies.size() && index < originals.size(); ++index) {
            if (expanded_.is_in(offset_, copies[index])) {
                traced.set_offset(same_place(copies[index], originals[index]));
            }
        }
    }

    /// An override that expanding could not convert leaves its own type in its object's class.
    void trace_override_type(error& traced) {
        for (object_id number = 1; number <= expanded_.graph.size(); ++number) {
            for (const saved_type* const field : expanded_.graph[number].type->fields) {
                pending_.push_back({field, field});
                pair_types();
                if (found_ != nullptr) {
                    // If the error is about a struct in the field, its path starts from that.
                    const std::string_view inner = path_in_class();
                    const bool is_inside = !inner.empty() && inner != field->name;
                    return name_place(
                        written_.nodes[number - 1],
                        is_inside ? concatenate({field->name, ".", inner}) : field->name, traced);
                }
            }
        }
    }

    /// The error's path without the name of the class or the struct that it starts with.
    [[nodiscard]] std::string_view path_in_class() const noexcept {
        const std::string_view path = cause_.path();
        const std::size_t dot = path.find('.');
        return dot == std::string_view::npos ? std::string_view{} : path.substr(dot + 1);
    }

    /// Sets the path to a place in an object of an instance, as the name of an override has it.
    void name_place(object_id node, std::string_view place, error& traced) const {
        for (const instance_stub& stub : graph_.stubs) {
            if (node > stub.shift && node <= stub.shift + stub.base->graph.size()) {
                override_name member;
                member.member = stub.base->local_id(node - stub.shift);
                traced.set_path(
                    place.empty() ? graph_[node].full_id()
                                  : concatenate({graph_[stub.root].id, ".", member.text(), place}));
            }
        }
    }

    /// The parts of the source's tables have their own offsets.
    void note(std::uint64_t copy, const std::uint64_t& original) noexcept {
        found_ = copy == offset_ ? &original : found_;
    }

    /// Also for a struct or an enum. It recurses only through bases, whose depth is limited.
    void pair_classes(const saved_definition& copy, const saved_definition& original) {
        if (detail::exchange(seen_[&copy], 1U) != 0) {
            return;
        }
        note(copy.offset, original.offset);
        for (std::size_t index = 0; index < copy.bases.size() && index < original.bases.size();
             ++index) {
            pair_classes(*copy.bases[index], *original.bases[index]);
        }
        queue(copy.fields, original.fields);
    }

    void queue(const vector<saved_type>& copies, const vector<saved_type>& originals) {
        for (std::size_t index = 0; index < copies.size() && index < originals.size(); ++index) {
            pending_.push_back({&copies[index], &originals[index]});
        }
    }

    void pair_types() {
        while (!pending_.empty()) {
            const auto [copy, original] = pending_.back();
            pending_.pop_back();
            note(copy->offset, original->offset);
            queue(copy->parts, original->parts);
            if (copy->definition != nullptr && original->definition != nullptr) {
                pair_classes(*copy->definition, *original->definition);
            }
        }
    }

    /// The error is about the last wire that begins before it, if it is in the Wires section, or
    /// about the one whose constants hold it.
    void pair_wires() {
        const saved_wire* copy = nullptr;
        for (const box<saved_wire>& each : expanded_.graph.heads) {
            copy = each->offset <= offset_ ? each.get() : copy;
        }
        for (const graph_node& sender : expanded_.graph.nodes) {
            for (const graph_wire& each : sender.wires) {
                const std::string_view constants = each.constants.bytes;
                copy = !constants.empty() && expanded_.is_in(offset_, constants) ? each.head : copy;
            }
        }
        for (const box<saved_wire>& each : source_.graph.heads) {
            if (copy != nullptr && is_same_end(copy->sender, each->sender) &&
                is_same_end(copy->target, each->target)) {
                found_ = &each->offset;
                return;
            }
        }
    }

    [[nodiscard]] bool is_same_end(const saved_wire::end& copy,
                                   const saved_wire::end& original) const noexcept {
        return copy.name == original.name &&
               written_.nodes[copy.id - 1] == graph_.resolve(original.id);
    }

    const error& cause_;
    const stub_graph& graph_;
    const written_graph& written_;
    message_places expanded_;
    message_places source_;
    std::uint64_t offset_;
    vector<type_pair> pending_;
    address_map seen_;
    /// The offset in the source's tables, or null.
    const std::uint64_t* found_ = nullptr;
};

error trace_to_source(const error& cause, const stub_graph& graph, const written_graph& written,
                      const frame* source) {
    error traced{cause.code(), cause.reason()};
    traced.set_path(cause.path());
    if (source != nullptr && cause.offset() && cause.code() != errc::cancelled) {
        error_tracer{cause, graph, written, *source}.trace(traced);
    }
    return traced;
}

} // namespace keel::inline KEEL_ABI::detail
