#pragma once

#include <keel/wire/far_slot.hpp>

#include <keel/core/text.hpp>
#include <keel/object/lifetime.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

far_name far_name::of(std::string_view name) noexcept {
    constexpr std::size_t none = std::string_view::npos;
    const std::size_t at = name.find('@');
    const std::size_t dot = at == none ? none : name.rfind('.', at);
    if (dot == none || !split_address(name.substr(at + 1)).is_whole()) {
        return {};
    }
    return {name.substr(0, dot), name.substr(dot + 1, at - dot - 1), name.substr(at + 1)};
}

std::string far_name::text() const {
    return concatenate({class_name, ".", slot_name, "@", address});
}

far_slot::far_slot(const port& slot, const type_info& type, std::string_view class_name,
                   link_ptr address)
    : port(slot), real(&slot), owner(&type), target(std::move(address)),
      name(far_name{class_name, slot.notes.name, target.get()->address()}.text()) {
    notes.name = name;
    release_far = [](const port& self) noexcept { keel_release(of(self)); };
}

void move_to_far_slot(wire_state& wire, far_slot& slot) noexcept {
    slot_node& node = *wire.node;
    if (slot.home != &keel_home_of(*wire.sender_type)) {
        node.code.pin(*slot.home);
    }
    node.unhook();
    existing_side_block(*wire.sender)->incoming.add(node);
    node.function = wire.source->relay();
    node.is_far = true;
    node.update();
    keel_retain(slot);
    wire.slot = &slot;
    wire.target = wire.sender;
    wire.target_type = wire.sender_type;
}

} // namespace keel::inline KEEL_ABI::detail
