#pragma once

#include <keel/instance/prefab_base.hpp>

#include <keel/core/span_of.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/image_file.hpp>
#include <keel/patch/value_walker.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::string_view saved_state::base_bytes() const noexcept {
    // The array may have been written for a field of another type, so its count is checked.
    std::string_view bytes;
    return base != nullptr && binary_reader{input_of(base->elements.bytes)}.get_string(bytes)
               ? bytes
               : std::string_view{};
}

saved_state state_in(const graph_node& node) {
    const value_parts fields = value_walker{}.split(node.type->fields, node.record.bytes);
    const std::size_t first = fields.size() - state_field_count;
    const graph_value base = node.record.part(fields[first]);
    return {node.record.part(node.record.bytes.substr(
                0, static_cast<std::size_t>(base.bytes.data() - node.record.bytes.data()))),
            base.marks.empty() ? nullptr : base.marks[0].array,
            message_cursor{bytes_of(fields[first + 1])}.string(),
            message_cursor{bytes_of(fields[first + 2])}.string()};
}

void remove_state(saved_graph& graph, object_id number) {
    graph_node& node = graph[number];
    node.record = state_in(node).own;
    node.type = &graph.types.record_of(*node.type->definition->bases[0]);
}

bool prefab_base::is_made_from(std::string_view other) const noexcept {
    return key == other || find_name(uses, other) != nullptr;
}

std::uint64_t hash_in_base(std::string_view bytes) noexcept {
    return bytes.size() < sizeof(std::uint64_t) ? 0 : load_number<std::uint64_t>(bytes_of(bytes));
}

std::string_view key_in_base(std::string_view bytes) {
    binary_reader in{input_of(bytes)};
    std::uint64_t hash = 0;
    std::string_view key;
    return !bytes.empty() && in.get(hash) && in.get_string(key) ? key : std::string_view{};
}

error in_prefab(std::string_view key, const error& cause) {
    return make_error(cause.code(), {"in the prefab \"", key, "\": ", cause.message()});
}

box<instance_state> make_state(const prefab_base& base, const member_ids& ids,
                               std::string_view notes) {
    box<instance_state> state = make_box<instance_state>();
    state->base = base.bytes;
    state->ids = ids.saved();
    state->notes = notes;
    return state;
}

result<base_ptr> open_base(array_ptr bytes) {
    base_ptr made = make_counted<prefab_base>();
    prefab_base& base = *made.get();
    base.bytes = std::move(bytes);
    binary_reader in{input_of(chars_of(base.bytes.get()))};
    std::size_t count = 0;
    bool is_sound = in.get(base.hash) && in.get_string(base.key) && in.get_count(count);
    while (is_sound && base.uses.size() < count) {
        is_sound = in.get_string(base.uses.emplace_back());
    }
    is_sound = is_sound && in.get_count(count);
    while (is_sound && base.rounded.size() < count) {
        prefab_base::rounded_record& next = base.rounded.emplace_back();
        is_sound = in.get(next.number) && in.get_string(next.bytes);
    }
    base.file = chars_of(in.rest().bytes);
    const result<typed_value> root =
        is_sound ? read_file_bytes(base.graph, base.file) : in.failure();
    if (!root) {
        return root.error();
    }
    if (root->type->code != type_code::ref || root->value.target() != prefab_base::root ||
        base.graph.order.size() != base.graph.size()) {
        return make_error(errc::damaged, {"an instance's prefab lacks its root or its ids"});
    }
    base.graph.root = *root;
    base.owner_counts.resize(base.graph.nodes.size() + 1);
    base.numbers.reserve(base.graph.nodes.size());
    for (object_id number = 1; number <= base.graph.size(); ++number) {
        if (has_state(base.graph[number])) {
            base.nested.push_back({number, base.graph[number]});
            remove_state(base.graph, number);
        }
        base.own_size += base.graph[number].record.bytes.size();
        for (const value_mark& each : base.graph[number].record.marks) {
            base.has_arrays = base.has_arrays || each.array != nullptr;
        }
        if (!base.graph[number].wires.empty()) {
            base.senders.push_back(number);
        }
        base.numbers.insert({base.graph[number].id, number});
        for_each_handle(base.graph[number].record, [&](object_id target, bool is_ref) {
            base.owner_counts[target] += is_ref ? 1U : 0U;
        });
    }
    for (std::size_t index = 0; index < base.rounded.size(); ++index) {
        const auto& [number, record] = base.rounded[index];
        if (number == 0 || number > base.graph.size() ||
            record.size() != base.graph[number].record.bytes.size()) {
            return make_error(errc::damaged, {"an instance's prefab rounds no object of its own"});
        }
        base.rounded_by_number[number] = index;
    }
    return made;
}

/// A constructor's child has no id in a text that leaves its field out. This names it after its
/// owner, so that it has the same id each time that the file is read.
inline void name_unnamed_objects(saved_graph& graph, const graph_image& loaded) {
    vector<bool> is_named(graph.nodes.size() + 1);
    for (object_id owner = 1; owner <= graph.size(); ++owner) {
        std::size_t count = 0;
        for_each_handle(graph[owner].record, [&](object_id target, bool is_ref) {
            if (is_ref && !is_filed(*loaded.id_of(target)) && !is_named[target]) {
                is_named[target] = true;
                graph[target].id = graph.memory.keep(concatenate({graph[owner].id, "/", ++count}));
            }
        });
    }
}

result<base_ptr> make_base(std::string_view key, const name_list& uses, const graph_image& loaded) {
    if (loaded.ids.empty()) {
        return make_error(errc::bad_value, {"the file's root is an empty ref"});
    }
    const result<byte_buffer> file = file_of(loaded, {.ids = ids::all});
    saved_graph graph;
    const result<typed_value> root =
        file ? read_file_bytes(graph, chars_of(span_of(*file))) : file.error();
    if (!root) {
        return root.error();
    }
    graph.root = *root;
    name_unnamed_objects(graph, loaded);
    result<written_graph> written = write_graph(graph);
    if (!written) {
        return written.error();
    }
    const byte_buffer objects = written->take_file();
    return join_base(key, uses, {}, chars_of(span_of(objects)));
}

result<base_ptr> join_base(std::string_view key, const name_list& uses,
                           const vector<prefab_base::rounded_record>& rounded,
                           std::string_view file) {
    binary_writer out;
    out.put(std::uint64_t{0});
    out.put_string(key);
    out.put_varint(uses.size());
    for (const std::string_view each : uses) {
        out.put_string(each);
    }
    out.put_varint(rounded.size());
    for (const prefab_base::rounded_record& each : rounded) {
        out.put(each.number);
        out.put_string(each.bytes);
    }
    out.put_bytes(file.data(), file.size());
    store_number(out.buffer().data(), hash_text(chars_of(out)));
    return open_base(byte_array(span_of(out.buffer())));
}

} // namespace keel::inline KEEL_ABI::detail
