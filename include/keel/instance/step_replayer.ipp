#pragma once

#include <keel/instance/step_replayer.hpp>

#include <keel/core/error.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/alignment.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One call of `replay_step`. Its functions return false if a place is not as the step expects.
class step_replayer {
public:
    step_replayer(history_graph& graph, const patch_view& step, state_bytes& state) noexcept
        : graph_(graph), walker_(graph.walker), step_(step), state_(state) {}

    result<void> run() {
        const result<vector<object_change>> changes = step_.changes();
        if (!changes) {
            return changes.error();
        }
        for (const object_change& each : *changes) {
            // An object leaves with its last owner.
            if (each.number == 0 ? !replay_root(each.fields)
                                 : !each.fields.is_erasure() && !replay_object(each)) {
                return walker_.status ? misfit(each.number) : walker_.status;
            }
        }
        return walker_.status;
    }

private:
    /// One element of a changed list, set or map.
    struct element {
        /// Its index before the step, or `no_partner`.
        std::size_t index;
        const change* changed = nullptr;
    };

    [[nodiscard]] KEEL_COLD result<void> misfit(object_id number) const {
        id_buffer room;
        error made = make_error(errc::stale_patch,
                                {"the step changes a value that is gone, or has another type now"});
        if (number != 0) {
            made.set_path(std::string{text_of(*step_.data.objects[number - 1].id.get(), room)});
        }
        return made;
    }

    [[nodiscard]] value_origin origin(std::size_t side) const noexcept {
        return {nullptr, &step_, side};
    }

    graph_value read(std::size_t side, const saved_type& type, std::string_view bytes) {
        return graph_.read(origin(side), {&type}, bytes);
    }

    bool replay_root(const change& changed) {
        const result<saved_type> parsed =
            parse_root_type(*step_.schema().types.get(), changed.sides[new_side]);
        const graph_node own = state_[0].node;
        if (!parsed) {
            return false;
        }
        const record_type& type = graph_.root_record(*parsed);
        const bool fits = put(*type.fields[0], {own.type->fields[0], own.record}, &changed);
        state_.set(0, {{&type, out_.take(graph_.saved.memory)}});
        return fits;
    }

    bool replay_object(const object_change& changed) {
        const object_id number = graph_.node_of(origin(new_side), changed.number);
        const change::side& after = changed.fields.sides[new_side];
        const record_type& type =
            graph_.saved.types.record_of(step_.schema().definition(after.index));
        graph_node node = state_[number].node;
        if (changed.fields.is_insertion()) {
            node = {&type, graph_.read(origin(new_side), type.fields, after.value)};
        } else if (node.type == nullptr || !replay_fields(changed.fields, type, node)) {
            return false;
        }
        node.has_lost_wire = after.number != 0;
        replay_wires(changed.wires, node);
        state_.set(number, {node, step_.data.objects[changed.number - 1].id.get()});
        return true;
    }

    bool replay_fields(const change& changed, const record_type& type, graph_node& node) {
        vector<const change*> written(type.fields.size());
        name_list erased;
        for (const change& each : changed.parts) {
            if (each.is_erasure()) {
                erased.push_back(field_type_of(step_.schema(), changed, each, old_side).name);
            } else {
                written[each.sides[new_side].index] = &each;
            }
        }
        const record_fields olds{walker_, node};
        vector<const saved_type*> fields = type.fields;
        for (std::size_t index = 0; index < fields.size(); ++index) {
            const saved_type& field = *fields[index];
            const bool is_omissible = field.code == type_code::omissible;
            const typed_value old = olds.find(field.name, index);
            if (written[index] != nullptr) {
                if (is_omissible) {
                    out_.put_varint(1);
                }
                if (!put(value_type_of(field), without_flag(old), written[index])) {
                    return false;
                }
            } else if (old.type != nullptr && find_name(erased, field.name) == nullptr) {
                out_.append(old.value);
                fields[index] = graph_.comparer.is_same_type(*old.type, field) ? &field : old.type;
            } else if (is_omissible) {
                out_.put_varint(0);
            } else {
                fields[index] = nullptr;
            }
        }
        node.record = out_.take(graph_.saved.memory);
        node.type = fields == type.fields ? &type : &graph_.saved.types.with_fields(type, fields);
        return true;
    }

    /// The value of a field that may be left out. It has no type if it is.
    static typed_value without_flag(const typed_value& field) noexcept {
        if (field.type == nullptr || field.type->code != type_code::omissible) {
            return field;
        }
        const std::string_view bytes = field.value.bytes.substr(1);
        return {bytes.empty() ? nullptr : field.type->parts.data(), field.value.part(bytes)};
    }

    void replay_wires(const vector<change>& changes, graph_node& node) {
        vector<graph_wire> wires = vector_from<graph_wire>(node.wires);
        const auto wire_of = [&](const change& each, std::size_t side) {
            return graph_.read_wire(origin(side), each.sides[side].key, each.sides[side].value);
        };
        // A wire whose target has died outside the graph may have shifted the others.
        for (const change& each : changes) {
            const graph_wire gone = each.is_erasure() ? wire_of(each, old_side) : graph_wire{};
            for (std::size_t step = 0; gone.target != 0 && step < wires.size(); ++step) {
                graph_wire& own = wires[(each.sides[old_side].index + step) % wires.size()];
                if (graph_.is_same(own, gone)) {
                    own.target = 0;
                    break;
                }
            }
        }
        erase_if(wires, [](const graph_wire& each) { return each.target == 0; });
        for (const change& each : changes) {
            if (const graph_wire added = each.is_erasure() ? graph_wire{} : wire_of(each, new_side);
                added.target != 0) {
                const std::size_t index = each.sides[new_side].index;
                insert_at(wires, index < wires.size() ? index : wires.size(), added);
            }
        }
        node.wires = graph_.saved.keep_wires(wires);
    }

    /// Appends a value after a change, which may be null. It gets the step's `type`, since an open
    /// variant has other alternatives in each image.
    bool put(const saved_type& type, const typed_value& old, const change* changed) {
        if (changed != nullptr && changed->is_whole) {
            out_.append(read(new_side, type, changed->sides[new_side].value));
            return true;
        }
        if (changed == nullptr && graph_.comparer.is_same_type(*old.type, type)) {
            out_.append(old.value);
            return true;
        }
        const value_walker::level entered{walker_};
        if (old.type == nullptr || old.type->code != type.code || is_leaf(type.code) ||
            !entered.fits()) {
            return false;
        }
        const value_parts parts = walker_.split(*old.type, old.value.bytes);
        const change none;
        const change& own = changed != nullptr ? *changed : none;
        return type.code == type_code::list || type.code == type_code::map
                   ? put_elements(type, old, parts, own)
                   : put_parts(type, old, parts, own);
    }

    static typed_value part_of(const typed_value& whole, const value_parts& parts,
                               std::size_t index) noexcept {
        return {&type_of_part(*whole.type, index, parts.choice), whole.value.part(parts[index])};
    }

    /// For a struct, a tuple, an array, an optional or a variant.
    bool put_parts(const saved_type& type, const typed_value& old, const value_parts& parts,
                   const change& changed) {
        std::size_t choice = 0;
        if (type.code == type_code::variant) {
            const std::size_t count = type.parts.size();
            std::size_t step = 0;
            while (step < count && type.parts[(parts.choice + step) % count].name !=
                                       old.type->parts[parts.choice].name) {
                ++step;
            }
            if (step == count) {
                return false;
            }
            choice = (parts.choice + step) % count;
            out_.put_varint(choice);
        } else if (fixed_count(type) == fixed_count(*old.type)) {
            out_.append(old.value.part(parts.head_of(old.value.bytes)));
        } else {
            return false;
        }
        const change* next = changed.parts.begin();
        bool fits = true;
        for (std::size_t index = 0; fits && index < parts.size(); ++index) {
            const bool is_changed =
                next != changed.parts.end() && next->sides[new_side].index == index + choice;
            const saved_type& inner = type_of_part(type, index, choice);
            const typed_value part = part_of(old, parts, index);
            fits = inner.name == part.type->name && put(inner, part, is_changed ? next++ : nullptr);
        }
        return fits && next == changed.parts.end();
    }

    KEEL_NOINLINE bool put_elements(const saved_type& type, const typed_value& old,
                                    const value_parts& parts, const change& changed) {
        const std::size_t width = type.parts.size();
        const bool has_keys = type.code == type_code::map || changed.is_marked;
        vector<element> elements;
        if (!arrange(type, parts, changed, has_keys, elements)) {
            return false;
        }
        out_.put_varint(elements.size());
        for (const element& each : elements) {
            for (std::size_t part = 0; part < width; ++part) {
                const bool is_key = has_keys && part == 0;
                if (is_key && each.index == no_partner) {
                    out_.append(read(new_side, type.parts[0], each.changed->sides[new_side].key));
                } else if (!put(type.parts[part],
                                each.index != no_partner
                                    ? part_of(old, parts, (each.index * width) + part)
                                    : typed_value{},
                                is_key ? nullptr : each.changed)) {
                    return false;
                }
            }
        }
        return true;
    }

    /// Lists the elements after the change. The order of keys means nothing, so new ones come last.
    bool arrange(const saved_type& type, const value_parts& parts, const change& changed,
                 bool has_keys, vector<element>& elements) {
        const std::size_t width = type.parts.size();
        // A hook may have added a child, so handles are then found by their objects.
        const bool goes_by_value = has_keys || (is_handle(type.parts[0].code) &&
                                                parts.size() != changed.sides[old_side].number);
        vector<element> olds;
        name_table by_value;
        for (std::size_t index = 0; index < parts.size() / width; ++index) {
            olds.push_back({index});
            if (goes_by_value) {
                by_value.insert({parts[index * width], index});
            }
        }
        for (const change& each : changed.parts) {
            const std::size_t side = each.is_insertion() ? new_side : old_side;
            const change::side& named = each.sides[side];
            if (each.is_insertion() && !has_keys) {
                continue;
            }
            std::size_t index = named.index;
            if (goes_by_value) {
                const auto* const found = by_value.find(
                    read(side, type.parts[0], has_keys ? named.key : named.value).bytes);
                index = found != nullptr ? found->second : no_partner;
            }
            const bool stays = !each.is_insertion() && !each.is_erasure();
            if (index < olds.size()) {
                olds[index] = {stays ? index : no_partner, &each};
            } else if (stays) {
                return false;
            }
        }
        erase_if(olds, [](const element& each) { return each.index == no_partner; });
        const element* next = olds.begin();
        for (const change& each : changed.parts) {
            while (each.is_insertion() && next != olds.end() &&
                   (has_keys || elements.size() < each.sides[new_side].index)) {
                elements.push_back(*next++);
            }
            if (each.is_insertion()) {
                elements.push_back({no_partner, &each});
            }
        }
        elements.append(next, std::as_const(olds).end());
        return true;
    }

    history_graph& graph_;
    value_walker& walker_;
    const patch_view& step_;
    state_bytes& state_;
    value_builder out_;
};

result<void> replay_step(history_graph& graph, const patch_view& step, state_bytes& state) {
    return step_replayer{graph, step, state}.run();
}

} // namespace keel::inline KEEL_ABI::detail
