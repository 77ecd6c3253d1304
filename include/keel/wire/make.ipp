#pragma once

#include <keel/wire/make.hpp>

#include <keel/core/vector.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/weak.hpp>
#include <keel/value/built_in_shape.hpp>
#include <keel/wire/far_slot.hpp>
#include <keel/wire/feeds.hpp>
#include <keel/wire/outgoing.hpp>
#include <keel/wire/state.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Keeps the modules of a wire's ports loaded. The module of either end's class needs no pin: the
/// wire ends with that object, which must be released before its module is unloaded.
inline void pin_ports(slot_node& node, const wire_ends& ends) noexcept {
    for (code_module* const home : {ends.source->home, ends.slot->home}) {
        if (home != &keel_home_of(*ends.sender_type) && home != &keel_home_of(*ends.target_type)) {
            node.code.pin(*home);
        }
    }
}

result<connection> make_wire(any_object& sender, const port& source, any_object& target,
                             const port& slot, std::span<const value> constants) {
    vector<feed> feeds;
    if (const result<void> planned = plan_feeds(source, slot, constants, feeds); !planned) {
        return planned.error();
    }
    side_block* const from = side_block_of(sender);
    side_block* const to = side_block_of(target);
    if (from == nullptr || to == nullptr) {
        return connection{};
    }
    bool is_direct = !slot.is_far() && *source.signature == *slot.signature;
    for (const feed& each : feeds) {
        is_direct = is_direct && !each.is_constant;
    }
    slot_list& list = keel_slot_list(source.locate(sender));
    slot_node& node = wire_node::make(
        is_direct ? slot.direct() : source.relay(),
        wire_ends{&sender, &source, &target, &slot, &type_of(sender), &type_of(target)},
        std::move(feeds));
    node.is_wire = true;
    if (slot.is_far()) {
        node.is_far = true;
        keel_retain(far_slot::of(slot));
    }
    pin_ports(node, wire_node::of(node));
    list.append(node);
    to->incoming.add(node);
    wire_state& wire = wire_node::of(node);
    wire.node = &node;
    wire.order = from->wires_made++;
    wire.hook_into(from->outgoing);
    return connection{node};
}

connection make_typed_wire(any_object& sender, const port& source, any_object& target,
                           const port& slot, std::span<const value> constants) {
    return make_wire(sender, source, target, slot, constants).value();
}

bool has_constants(const wire_state& wire, std::span<const value> constants) {
    const compound own = constants_of(wire);
    bool is_same = own.size() == constants.size();
    for (std::size_t index = 0; is_same && index < own.size(); ++index) {
        is_same = own[index] == constants[index];
    }
    return is_same;
}

const shape& constant_shape(type_code saved, const shape& parameter) noexcept {
    if (is_object_constant(parameter)) {
        return shape_of<weak<any_object>>();
    }
    const bool is_built_in = parameter.code == type_code::dynamic && saved <= type_code::string;
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): every shape is static
    return is_built_in ? built_in_shape(saved) : parameter;
}

result<void> read_constants(const port& slot, std::size_t count, constant_reader read,
                            vector<value>& constants) {
    if (count > slot.parameters.size()) {
        return too_many_constants(slot, count);
    }
    for (std::size_t index = 0; index < count; ++index) {
        held constant;
        if (const result<void> status = read(index, constant); !status) {
            return about_argument(index, status.error());
        }
        constants.push_back(constant.type() == nullptr ? value{from_signal}
                                                       : value{std::move(constant)});
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
