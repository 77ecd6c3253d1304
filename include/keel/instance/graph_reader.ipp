#pragma once

#include <keel/instance/graph_reader.hpp>

#include <keel/archive/options.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/format/schema_reader.hpp>
#include <keel/format/sections.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/patch/wire_entry.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Reads one message into a `saved_graph`.
class graph_reader final : value_visitor {
public:
    /// `image` is null, unless the message is that of a living graph.
    graph_reader(saved_graph& graph, const graph_image* image) noexcept
        : graph_(graph), image_(image), shift_(graph.size()) {}

    result<typed_value> read(const frame& message, const limits& most) {
        in_.budget = budget_for(most, message.size());
        walker_.set_budget(in_.budget);
        in_.look_at({message.tables, message.offset + message.body.size()});
        typed_value root;
        if (sections_.read(in_) && read_schema(root) && list_objects(message.body.size()) &&
            read_ids() && read_ports() && read_body(chars_of(message.body), root)) {
            return root;
        }
        return walker_.status ? in_.failure() : walker_.status.error();
    }

private:
    bool read_schema(typed_value& root) {
        if (const file_bytes marker = sections_[section::instances]; !marker.bytes.empty()) {
            if (const result<void> known = check_instance_version(marker); !known) {
                return in_.fail(known.error());
            }
        }
        in_.look_at(sections_[section::definitions]);
        if (in_.remaining() != 0 && !schema_reader{in_, schema_}.read_definitions()) {
            return false;
        }
        in_.look_at(sections_[section::root]);
        saved_type type;
        if (!schema_reader{in_, schema_}.read_lone_type(type)) {
            return false;
        }
        root.type = &graph_.types.keep(std::move(type));
        return true;
    }

    bool list_objects(std::size_t body_size) {
        in_.look_at(sections_[section::objects]);
        vector<const record_type*> classes(schema_.definitions.size());
        // Most entries are one byte. A list that is too long for the budget fails below.
        if (in_.remaining() <= in_.budget.memory / sizeof(graph_node)) {
            reserve_to_fill(graph_.nodes, graph_.nodes.size() + in_.remaining());
        }
        for (std::size_t index = 0; in_.remaining() != 0; ++count_) {
            if (!(count_ < body_size / sizeof(object_id) ||
                  in_.fail_damaged("it lists more objects than it holds")) ||
                !in_.get_index(index, classes.size()) || !in_.spend(sizeof(graph_node))) {
                return false;
            }
            if (classes[index] == nullptr) {
                classes[index] = graph_.types.record_of(*schema_.definitions[index], in_);
            }
            if (classes[index] == nullptr) {
                return false;
            }
            graph_.add({.type = classes[index]});
        }
        while (image_ != nullptr && !image_->outside.empty() &&
               graph_.size() < image_->outside.back().number) {
            graph_.add({.is_outside = true});
        }
        return true;
    }

    bool read_ids() {
        in_.look_at(sections_[section::ids]);
        while (in_.remaining() != 0) {
            std::size_t number = 0;
            std::string_view id;
            if (!in_.get_index(number, count_ + 1) || !in_.get_string(id)) {
                return false;
            }
            if (number == 0) {
                return in_.fail_damaged("a persistent id is of no object");
            }
            const object_id node = shift_ + static_cast<object_id>(number);
            if (graph_[node].id.empty()) {
                graph_[node].id = id;
                graph_.order.push_back(node);
            }
        }
        return true;
    }

    bool read_ports() {
        in_.look_at(sections_[section::ports]);
        while (in_.remaining() != 0) {
            if (!in_.get_string(graph_.ports.emplace_back())) {
                return false;
            }
        }
        return true;
    }

    bool read_body(std::string_view rest, typed_value& root) {
        if (!take(rest, root.value, [&] { return walker_.pass(*root.type, rest, this); })) {
            return false;
        }
        vector<bool> is_read(count_ + 1);
        for (std::size_t left = count_; left != 0; --left) {
            const object_id number = rest.size() < sizeof(object_id) ? 0 : number_in(rest);
            if (number == 0 || number > count_ || detail::exchange(is_read[number], true)) {
                return in_.fail_damaged("a record is of no object that awaits one");
            }
            rest.remove_prefix(sizeof(object_id));
            graph_node& node = graph_[shift_ + number];
            if (!take(rest, node.record,
                      [&] { return walker_.pass(node.type->fields, rest, this); })) {
                return false;
            }
        }
        return read_wires(rest) &&
               (rest.empty() || in_.fail_damaged("bytes follow the last object"));
    }

    bool read_wires(std::string_view& rest) {
        in_.look_at(sections_[section::wires]);
        vector<saved_wire> heads;
        if (!read_wire_section(in_, schema_, heads, [this](object_id number) {
                return number != 0 && number <= graph_.size() - shift_;
            })) {
            return false;
        }
        vector<graph_wire> wires;
        for (saved_wire& each : heads) {
            const saved_wire& head = *graph_.heads.push_back(make_box<saved_wire>(std::move(each)));
            graph_wire& made = wires.push_back({shift_ + head.target.id, &head, {}});
            if (!take(rest, made.constants,
                      [&] { return pass_constants(walker_, head, rest, this); })) {
                return false;
            }
        }
        const auto sender_of = [](const graph_wire& each) { return each.head->sender.id; };
        detail::sort(wires, [&](const graph_wire& left, const graph_wire& right) {
            return sender_of(left) < sender_of(right);
        });
        for (const graph_wire& each : graph_.memory.keep(wires.data(), wires.size())) {
            slice<const graph_wire>& own = graph_[shift_ + sender_of(each)].wires;
            own = {own.empty() ? &each : own.data(), own.size() + 1};
        }
        return true;
    }

    /// Makes a value of what `pass` removes from the start of `rest`.
    bool take(const std::string_view& rest, graph_value& made, function_ref<bool()> pass) {
        const char* const start = rest.data();
        const std::size_t first = marks_.size();
        const std::size_t first_array = mentions_.size();
        if (!pass()) {
            return false;
        }
        made = {{start, static_cast<std::size_t>(rest.data() - start)},
                {marks_.data() + first, marks_.size() - first},
                shift_};
        if (mentions_.size() == first_array) [[likely]] {
            const slice<value_mark> kept = graph_.memory.keep(made.marks.data(), made.marks.size());
            made.marks = {kept.data(), kept.size()};
        } else {
            made = without_elements(made, first_array);
        }
        marks_.shorten(first);
        mentions_.shorten(first_array);
        return true;
    }

    /// A copy of the value with a placeholder for each array.
    graph_value without_elements(const graph_value& whole, std::size_t next_mention) {
        value_builder out;
        std::size_t done = 0;
        for (const value_mark& each : whole.marks) {
            if (each.array != nullptr) {
                out.append(whole.part(whole.bytes.substr(done, whole.offset_of(each) - done)));
                out.put_array(*each.array);
                done = whole.offset_of(each) + mentions_[next_mention++];
            }
        }
        out.append(whole.part(whole.bytes.substr(done)));
        return out.take(graph_.memory);
    }

    value_mark& mark(std::string_view bytes, value_mark::kind what) {
        return marks_.push_back({reinterpret_cast<std::uintptr_t>(bytes.data()), what});
    }

    bool meet_handle(const saved_type& type, std::string_view number) override {
        const bool is_ref = type.code == type_code::ref;
        if (number_in(number) != 0) {
            mark(number, is_ref ? value_mark::kind::ref : value_mark::kind::weak);
        }
        return number_in(number) <= (is_ref ? count_ : graph_.size() - shift_) ||
               in_.fail_damaged("a handle names an object that is not in the file");
    }

    void meet_asset(std::string_view saved) override { mark(saved, value_mark::kind::asset); }

    bool meet_array(const saved_type& type, std::string_view mention) override {
        message_cursor in{bytes_of(mention)}; // the walker has checked these bytes
        const std::uint64_t given = in.varint();
        if (given == new_array_mark) {
            std::string_view rest = chars_between(in.next, bytes_of(mention) + mention.size());
            // An array of one may be a `std::shared_ptr`'s value, which can change.
            graph_array made{{}, message_cursor{in.next}.varint() == 1, nullptr};
            if (!take(rest, made.elements, [&] { return walker_.pass_array(type, rest, this); })) {
                return false;
            }
            for (const value_mark& each : made.elements.marks) {
                made.is_per_instance = made.is_per_instance || each.is_handle() ||
                                       (each.array != nullptr && each.array->is_per_instance);
            }
            made.original = image_ != nullptr ? &image_->arrays[arrays_.size()] : nullptr;
            arrays_.push_back(graph_.memory.keep(&made, 1).data());
        } else if (given - new_array_mark > arrays_.size()) {
            return in_.fail_damaged("it mentions an array that has not come yet");
        }
        const std::size_t number =
            given == new_array_mark ? arrays_.size() : static_cast<std::size_t>(given) - 1;
        const graph_array* const array = arrays_[number - 1];
        mark(mention, value_mark::kind::array).array = array;
        mentions_.push_back(mention.size());
        return true;
    }

    saved_graph& graph_;
    const graph_image* image_;
    object_id shift_;
    schema& schema_ = graph_.types.add_schema();
    binary_reader in_;
    section_table sections_;
    value_walker walker_;
    /// How many objects have records.
    std::size_t count_ = 0;
    vector<const graph_array*> arrays_;
    /// Those of the values that are being read, and the size of each array's mention among them.
    vector<value_mark> marks_;
    vector<std::size_t> mentions_;
};

result<typed_value> read_message(saved_graph& graph, const frame& message, const limits& most) {
    return graph_reader{graph, nullptr}.read(message, most);
}

result<typed_value> read_file_bytes(saved_graph& graph, std::string_view file) {
    const result<frame> message = open_frame(input_of(file).bytes);
    return message ? read_message(graph, *message, {}) : message.error();
}

result<void> read_image(saved_graph& graph, image_ptr image) {
    graph.living = std::move(image);
    const graph_image& whole = *graph.living.get();
    const std::span<const std::byte> all = span_of(whole.bytes);
    const auto body_size = static_cast<std::size_t>(read_header(all, {})->body_size);
    const result<typed_value> root = graph_reader{graph, &whole}.read(
        {all.subspan(header_size, body_size),
         all.first(all.size() - checksum_size).subspan(header_size + body_size)},
        {.memory = ~std::uint64_t{0}});
    if (!root) {
        return root.error();
    }
    graph.root = *root;
    for (object_id number = 1; number <= graph.size(); ++number) {
        const id_record* id = whole.id_of(number);
        side_block* const outside = whole.outside_of(number);
        const object_ptr held = object_ptr::adopt(outside != nullptr ? outside->lock() : nullptr);
        id = held.get() != nullptr ? find_id(*held.get()) : id;
        id_buffer room;
        graph[number].id = id != nullptr ? graph.memory.keep(text_of(*id, room)) : "";
        graph[number].has_lost_wire = whole.has_lost_wire(number);
    }
    for (const std::uint32_t place : whole.text_order) {
        graph.order.push_back(place + 1);
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
