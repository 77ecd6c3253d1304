#pragma once

#include <keel/asset/placed_ids.hpp>

#include <keel/archive/id_maker.hpp>
#include <keel/core/text.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/instance/naming.hpp>
#include <keel/instance/registry.hpp>
#include <keel/object/cast.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Gives an object a new id, unless another thread does so first.
inline void give_new_id(const any_object& target) {
    const any_object* const source = &target;
    const std::uint32_t definition = 0;
    const auto class_name = [source](std::uint32_t) { return type_of(*source).name(); };
    const saved_objects one{{&source, 1}, &definition, class_name};
    const counted_ptr<id_file> no_file = make_counted<id_file>();
    id_list ids(1);
    id_maker maker{one, ids, *no_file.get(), 1, nullptr};
    static_cast<void>(maker.add(0, text_position::nowhere()) && maker.flush());
}

/// The id that an object has in the file, if it is in some instance of that file. Otherwise empty.
inline std::string id_in_any_instance(std::string_view key, const any_object& target,
                                      std::string_view id) {
    std::string local = local_id(target, key, id);
    if (id.find('/') == std::string_view::npos) {
        return local; // an instance's prefix ends in a slash
    }
    for (const object_ptr& each : instance_registry::find()->find_possible_owners(target)) {
        local = local.empty() ? local_id(*each.get(), key, id) : local;
    }
    return local;
}

std::string id_in_graph(std::string_view key, const any_object& root, std::string_view id) {
    const std::string member = member_id(root, key, id);
    return member.empty() ? std::string{id} : member;
}

std::string lasting_address(std::string_view key, const any_object* root,
                            const any_object& target) {
    if (find_id(target) == nullptr) {
        give_new_id(target);
    }
    const id_record* const id = find_id(target);
    if (id == nullptr) {
        return {}; // it is being destroyed
    }
    id->is_filed.store(true, std::memory_order_relaxed);
    id_buffer room;
    const std::string_view own = text_of(*id, room);
    const std::string local =
        root != nullptr ? local_id(*root, key, own) : id_in_any_instance(key, target, own);
    return concatenate({key, ":", local.empty() ? own : local});
}

} // namespace keel::inline KEEL_ABI::detail
