#pragma once

#include <keel/patch/wire_editor.hpp>

#include <keel/archive/existing_wires.hpp>
#include <keel/archive/port_finder.hpp>
#include <keel/archive/wire_saver.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/patch/far_image_handles.hpp>
#include <keel/patch/wire_entry.hpp>
#include <keel/wire/outgoing.hpp>
#include <keel/wire/port.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A hash of a wire's two ends. It may stand for them, as no file chooses the address.
template <class Wire>
std::uint64_t ends_of(const Wire& wire) noexcept {
    return hash_text(wire.slot_name, hash_text(wire.signal_name, key_of_address(wire.target)));
}

vector<wire_editor::present_wire> wire_editor::wires_of(any_object& sender) {
    vector<present_wire> all;
    const auto add_kept = [&](const kept_wire& each, std::size_t index) {
        const side_block* const target = each.target.get();
        all.push_back({{},
                       nullptr,
                       index,
                       target != nullptr && !target->expired() ? target->target() : nullptr,
                       each.signal_name,
                       each.slot_name});
    };
    const auto add_working = [&](const wire_state& each) {
        all.push_back({connection{*each.node}, &wire_node::of(*each.node), none, each.target,
                       each.source->notes.name, each.slot->notes.name});
    };
    vector<const wire_state*> working;
    for_each_wire_in_order(sender, working, add_working, add_kept);
    return all;
}

wire_editor::wanted_wire wire_editor::read(const any_object& sender, const change::side& saved) {
    wanted_wire made{
        &saved, parse_wire(with_.patch.schema(), saved.key).value(), nullptr, {}, {}, {}, 0};
    const side_block* const outside =
        with_.patch.data.objects[made.head.target.id - 1].outside.get();
    if (const std::string name =
            outside != nullptr ? former_slot_name(*outside, made.head.target.name, true) : "";
        !name.empty()) {
        made.far_head = make_box<std::string>(far_head(saved.key, name));
        made.head = parse_wire(with_.patch.schema(), *made.far_head).value();
    }
    made.target = with_.values.object_at(made.head.target.id);
    made.constants = with_.values.constants_of(made.head, saved.value, made.missing);
    made.missing =
        with_.values.is_missing(made.head.target.id) ? made.head.target.id : made.missing;
    const auto name_now = [&](const any_object* owner, std::string_view name, member_kind kind) {
        const class_info* const info = owner != nullptr ? types_.find(type_of(*owner)) : nullptr;
        const port* const found = info != nullptr ? find_renamed_port(*info, name, kind) : nullptr;
        return found != nullptr ? found->notes.name : name;
    };
    made.signal_name = name_now(&sender, made.head.sender.name, member_kind::signal);
    made.slot_name = name_now(made.target, made.head.target.name, member_kind::slot);
    return made;
}

wire_editor::sender_edit wire_editor::match(any_object& sender, const object_change& wanted,
                                            bool is_whole) {
    sender_edit edit{&sender, &wanted, is_whole, wires_of(sender)};
    // The present wires by their ends and occurrences, and how many with the same ends stay.
    number_table places;
    number_table staying;
    for (std::size_t index = 0; !is_whole && index < edit.present.size(); ++index) {
        const std::uint64_t ends = ends_of(edit.present[index]);
        places[ends + staying[ends]++] = index;
    }
    number_table erased;
    for (const change& each : wanted.wires) {
        if (each.is_erasure() && !is_whole) {
            const wanted_wire wire = read(sender, each.sides[old_side]);
            const auto found = places.find(ends_of(wire) + (wire.saved->number % occurrence_limit));
            if (found == places.end() || wire.target == nullptr ||
                edit.present[static_cast<std::size_t>(found->second)].is_erased) {
                edit.is_as_expected =
                    edit.is_as_expected && wire.target == nullptr && wire.missing == 0;
                continue;
            }
            edit.present[static_cast<std::size_t>(found->second)].is_erased = true;
            --staying[ends_of(wire)];
            erased[hash_text(wire.constants, ends_of(wire) + wire.head.arguments.size())] =
                found->second;
        }
    }
    for (const change& each : wanted.wires) {
        if (!each.is_insertion()) {
            continue;
        }
        wanted_wire wire = read(sender, each.sides[new_side]);
        if (!is_whole && staying[ends_of(wire)]++ >= wire.saved->number / occurrence_limit) {
            edit.is_as_expected = false;
            continue;
        }
        if (const auto found =
                erased.find(hash_text(wire.constants, ends_of(wire) + wire.head.arguments.size()));
            found != erased.end()) {
            wire.reused = static_cast<std::size_t>(found->second);
            erased.erase(found->first);
        }
        edit.inserted.push_back(std::move(wire));
    }
    return edit;
}

result<void> wire_editor::examine(any_object& sender, const object_change& wanted) {
    const sender_edit edit = match(sender, wanted, wanted.fields.is_whole);
    result<void> status =
        edit.is_as_expected ? result<void>{} : planner_.differ("its wires have changed");
    for (const wanted_wire& each : edit.inserted) {
        if (status && each.missing != 0) {
            const place_path::step at{with_.path, each.signal_name};
            status = planner_.miss_object(each.missing);
        }
    }
    return status;
}

void wire_editor::list_new_wires(any_object& sender, const object_change& wanted, bool is_whole) {
    // Setters may have made or removed wires since `examine`.
    sender_edit& edit = edits_.push_back(match(sender, wanted, is_whole));
    erase_if(edit.inserted,
             [](const wanted_wire& each) { return each.missing != 0 || each.target == nullptr; });
    for (const wanted_wire& each : edit.inserted) {
        if (each.reused == none) {
            with_.values.add_wire(each.head, each.far_head ? *each.far_head : each.saved->key,
                                  each.constants);
        }
    }
}

vector<wire_editor::present_wire> wire_editor::made_since(const sender_edit& edit) {
    address_map earlier;
    std::size_t kept_count = 0;
    for (const present_wire& each : edit.present) {
        if (each.working != nullptr) {
            earlier[each.working] = 1;
        } else {
            ++kept_count;
        }
    }
    vector<present_wire> made = wires_of(*edit.sender);
    erase_if(made, [&](const present_wire& each) {
        return each.working != nullptr ? earlier.find(each.working) != 0
                                       : each.kept_index < kept_count;
    });
    return made;
}

void wire_editor::remove_unlisted(const sender_edit& edit) {
    address_map targets;
    for (const wanted_wire& each : edit.inserted) {
        targets[each.target] = 1;
    }
    for (const present_wire& each : edit.present) {
        if (each.working != nullptr && targets.find(each.target) == 0) {
            each.link.disconnect();
        }
    }
}

void wire_editor::finish() {
    for (sender_edit& each : edits_) {
        if (each.is_whole && with_.values.is_old(each.wanted->number)) {
            remove_unlisted(each);
        }
        finish(each);
    }
    edits_.clear();
}

void wire_editor::finish(sender_edit& edit) {
    const bool has_lost_wire = edit.wanted->fields.sides[new_side].number != 0;
    if (edit.is_whole) {
        // The loader has put the working wires right, and has added every kept one again.
        vector<present_wire> all = wires_of(*edit.sender);
        std::size_t kept_count = 0;
        for (const present_wire& each : edit.present) {
            kept_count += each.working == nullptr ? 1U : 0U;
        }
        erase_if(all, [&](const present_wire& each) { return each.kept_index < kept_count; });
        put_in_order(*edit.sender, all, vector<bool>(all.size()), has_lost_wire);
        return;
    }
    vector<present_wire> made = made_since(edit);
    const present_wire* next_made = made.begin();
    const present_wire* next_old = edit.present.begin();
    vector<present_wire> all;
    vector<bool> moved;
    const auto keep_up_to = [&](std::size_t count) {
        for (; next_old != edit.present.end() && all.size() < count; ++next_old) {
            if (!next_old->is_erased) {
                all.push_back(*next_old);
                moved.push_back(false);
            }
        }
    };
    for (const wanted_wire& each : edit.inserted) {
        keep_up_to(each.saved->index);
        if (each.reused != none) {
            const present_wire& taken = all.push_back(edit.present[each.reused]);
            edit.present[each.reused].link = {};
            if (taken.working != nullptr) {
                taken.working->node->is_once = (each.head.flags & wire_is_once) != 0;
                taken.link.block((each.head.flags & wire_is_blocked) != 0);
            } else {
                kept_of(*edit.sender)->wires[taken.kept_index].flags = each.head.flags;
            }
        } else if (next_made != made.end() && ends_of(*next_made) == ends_of(each)) {
            all.push_back(*next_made++); // if not, the program has retired its signal or its slot
        }
        pad(moved, all.size(), true);
    }
    keep_up_to(none);
    for (const present_wire& each : edit.present) {
        if (each.is_erased) {
            each.link.disconnect();
        }
    }
    put_in_order(*edit.sender, all, moved, has_lost_wire);
}

void wire_editor::put_in_order(any_object& sender, const vector<present_wire>& wires,
                               const vector<bool>& moved, bool has_lost_wire) {
    side_block* const side =
        wires.empty() && !has_lost_wire ? existing_side_block(sender) : side_block_of(sender);
    if (side == nullptr) {
        return;
    }
    kept_data* const kept = kept_of(sender);
    vector<kept_wire> kept_wires;
    side->wires_made = 0;
    for (const present_wire& each : wires) {
        if (each.working == nullptr) {
            kept_wires.push_back(std::move(kept->wires[each.kept_index])).order =
                side->wires_made++;
        } else if (each.link.connected()) {
            each.working->order = side->wires_made++;
            each.working->unhook();
            each.working->hook_into(side->outgoing);
        }
    }
    side->wires_made += has_lost_wire ? 1 : 0;
    if (kept != nullptr) {
        kept->wires.swap(kept_wires);
    }
    // Each signal calls its wires in the same order. Its other slots stay where they are.
    address_map later_wires;
    for (std::size_t left = wires.size(); left != 0; --left) {
        if (const present_wire& each = wires[left - 1];
            each.working != nullptr && each.link.connected()) {
            slot_node& node = *each.working->node;
            const std::uint32_t later =
                detail::exchange(later_wires[node.list], static_cast<std::uint32_t>(left));
            node.wire_order = static_cast<std::uint32_t>(left);
            if (moved[left - 1]) {
                node.list->move_before(node, later != 0 ? wires[later - 1].working->node : nullptr);
            }
        }
    }
}

void wire_editor::roll_back() {
    for (const sender_edit& edit : edits_) {
        for (const present_wire& each : made_since(edit)) {
            existing_side_block(*edit.sender)->wires_made -=
                each.working == nullptr || each.working->order != order_from_file ? 1U : 0U;
            each.link.disconnect();
            if (kept_data* const kept = kept_of(*edit.sender);
                each.working == nullptr && each.kept_index < kept->wires.size()) {
                kept->wires.shorten(each.kept_index);
            }
        }
    }
    edits_.clear();
}

} // namespace keel::inline KEEL_ABI::detail
