#pragma once

#include <keel/archive/far_targets.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/object/lifetime.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

const far_targets::answer& far_targets::ask(side_block& target) {
    if (const std::uint32_t number = numbers_.find(&target); number != 0) {
        return answers_[number - 1];
    }
    answer made;
    if (const object_ptr alive = object_ptr::adopt(target.lock()); alive.get() != nullptr) {
        for (const directory_ptr& each : used_directories()) {
            if (made.address.empty()) {
                made = {each.get()->address_of(*alive.get(), search_), each};
            }
        }
    }
    numbers_[&target] = static_cast<std::uint32_t>(answers_.size() + 1);
    return answers_.push_back(std::move(made));
}

std::string_view far_targets::address_of(side_block& target) {
    return ask(target).address;
}

std::string far_targets::slot_name(side_block& target, std::string_view slot) {
    const answer& found = ask(target);
    const object_ptr alive = object_ptr::adopt(target.lock());
    return found.address.empty() || alive.get() == nullptr
               ? former_slot_name(target, slot, false)
               : found.directory.get()->far_name(*alive.get(), slot, found.address);
}

bool far_targets::move(const catalog& types, wire_state& wire) {
    const answer& found = ask(*existing_side_block(*wire.target));
    const far_slot_ptr slot = far_slot_for(types, wire, found.address, found.directory.get());
    if (slot.get() != nullptr) {
        move_to_far_slot(wire, *slot.get());
    }
    return slot.get() != nullptr;
}

void far_targets::drop(std::string_view place, side_block& target) {
    dropped_.push_back(concatenate({place, " -> ", address_of(target)}));
}

result<void> far_targets::report(const save_options& options) const {
    constexpr std::size_t most_named = 20;
    std::string names;
    for (std::size_t index = 0; index < dropped_.size(); ++index) {
        if (options.dropped != nullptr) {
            options.dropped->push_back(dropped_[index]);
        } else if (index < most_named) {
            append(names, concatenate({index == 0 ? "" : ", ", dropped_[index]}));
        } else if (index == most_named) {
            append(names, concatenate({", and ", dropped_.size() - index, " more"}));
        }
    }
    if (names.empty()) {
        return {};
    }
    return make_error(errc::bad_value,
                      {"a weak handle into another placed file would be saved as empty: ", names,
                       "; make it a keel::link, or pass {.dropped = &names} to save without it"});
}

std::string object_text(std::string_view class_name, const id_record* id) {
    id_buffer room;
    return id == nullptr ? std::string{class_name}
                         : concatenate({class_name, " \"", text_of(*id, room), "\""});
}

const class_layer& layer_with(const class_info& info, const port& member) noexcept {
    for (const class_layer* const layer : keel_layers(info)) {
        for (const port* const each : layer->ports) {
            if (each == &member) {
                return *layer;
            }
        }
    }
    return *keel_layers(info).back();
}

far_slot_ptr far_slot_for(const catalog& types, const wire_state& wire, std::string_view address,
                          link_directory* directory) {
    const class_info* const info = address.empty() ? nullptr : types.find(type_of(*wire.target));
    const port* const slot =
        info != nullptr
            ? find_port(*info, wire.slot->notes.name, member_kind::slot).value_or(nullptr)
            : nullptr;
    const auto [key, id] = split_address(address);
    return slot == nullptr
               ? far_slot_ptr{}
               : make_far_slot(*info, *slot, link_ptr::adopt(new link_state{key, id, directory}));
}

far_slot_ptr make_far_slot(const class_info& info, const port& member, link_ptr target) {
    const class_layer& layer = layer_with(info, member);
    return far_slot_ptr::adopt(
        new far_slot{member, *layer.type, layer.form().name, std::move(target)});
}

} // namespace keel::inline KEEL_ABI::detail
