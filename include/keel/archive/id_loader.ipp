#pragma once

#include <keel/archive/id_loader.hpp>

#include <keel/core/box.hpp>
#include <keel/core/name_table.hpp>
#include <keel/core/text.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/object/lifetime.hpp>

#include <atomic>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

bool id_loader::read_entries(decoder& in) {
    name_table taken;
    while (in.remaining() != 0) {
        entry& next = listed_.emplace_back();
        if (!in.get_index(next.number, in.objects.size() + 1) || !in.get_string(next.text) ||
            !in.spend(sizeof(side_block) + (2 * sizeof(persistent_id_entry)))) {
            return false;
        }
        if (next.number == 0 || in.objects[next.number - 1].reached != decoder::stage::unowned ||
            !taken.insert({next.text, 0}).second) {
            return in.fail_damaged("a persistent id is repeated, or is of no new object");
        }
    }
    return true;
}

void id_loader::attach_listed(const decoder& in) const {
    const counted_ptr<id_space> space = make_counted<id_space>();
    std::uint32_t latest = 0;
    for (const entry& each : listed_) {
        const std::uint32_t generation = generation_of(each.text);
        latest = generation > latest ? generation : latest;
    }
    space.get()->generation.fetch_add(latest + 1, std::memory_order_relaxed);
    space.get()->root_code = static_cast<std::uint8_t>(root_);
    for (std::size_t rank = 0; rank < listed_.size(); ++rank) {
        any_object* const owner = in.objects[listed_[rank].number - 1].target.get();
        if (owner != nullptr && find_id(*owner, space.get()) == nullptr) {
            side_block& side = *side_block_of(*owner);
            auto id = make_box<persistent_id_entry>();
            id->space = space;
            append(id->text, listed_[rank].text);
            id->rank = static_cast<std::uint32_t>(rank);
            attach_id(side, id.release());
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
