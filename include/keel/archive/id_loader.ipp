#pragma once

#include <keel/archive/id_loader.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/pages.hpp>
#include <keel/format/persistent_id.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// False for most ids whose generation is zero, without reading them through.
inline bool may_have_generation(std::string_view id) noexcept {
    const auto has_dash_before = [id](std::size_t letters) {
        return id.size() > letters && id[id.size() - letters - 1] == '-';
    };
    return !has_dash_before(id_letters) && !has_dash_before(short_id_letters);
}

bool id_loader::read_entries(decoder& in, type_code root) {
    // A record, the entry in `listed_`, and up to three slots of the index.
    constexpr std::size_t bytes_each = sizeof(id_record) + 8 + 12;
    if (!in.spend(in.objects.size(), bytes_each)) {
        return false;
    }
    file_ = make_counted<id_file>();
    file()->root_code = static_cast<std::uint8_t>(root);
    file()->generation = 1;
    reserve_to_fill(listed_, in.objects.size());
    listed_.resize(in.objects.size());
    id_index taken{listed_};
    id_builder builder{file(), listed_.size()};
    builder.batch().is_text = true;
    builder.batch().is_filed.store(true, std::memory_order_relaxed);
    while (in.remaining() != 0) {
        if (!read_block(in, builder, taken) || !in.work(detail::exchange(taken.steps, 0))) {
            return false;
        }
    }
    return true;
}

bool id_loader::read_block(decoder& in, id_builder& builder, id_index& taken) {
    /// One entry of the section. It has no initialisers, because most loads fill few of the array.
    struct entry {
        std::size_t number;
        std::size_t start;
        std::size_t size;
        std::uint64_t hash;
    };
    // The block takes the section's bytes as they are, and a record's offset in them has 16 bits.
    constexpr std::size_t most_bytes = 0xFF00;
    const auto* const bytes = reinterpret_cast<const char*>(in.position());
    std::array<entry, id_block::most_records> entries;
    std::size_t count = 0;
    std::size_t size = 0;
    while (count < entries.size() && size < most_bytes && in.remaining() != 0) {
        entry& next = entries[count++];
        std::string_view text;
        if (!in.get_index(next.number, listed_.size() + 1) || !in.get_string(text)) {
            return false;
        }
        if (text.size() != static_cast<std::uint32_t>(text.size())) {
            return in.fail(errc::limit_exceeded, "a persistent id is longer than 4 GiB");
        }
        next.start = static_cast<std::size_t>(text.data() - bytes);
        next.size = text.size();
        next.hash = hash_text(text);
        taken.prefetch(next.hash);
        prefetch_line(in.objects.data(), (next.number - 1) * sizeof(decoder::entry));
        prefetch_line(static_cast<const void*>(listed_.data()), (next.number - 1) * sizeof(void*));
        size = next.start + next.size;
        if (may_have_generation(text)) {
            const std::uint32_t later = generation_of(text) + 1;
            file()->generation = later > file()->generation ? later : file()->generation;
        }
    }

    id_record* const records = builder.add_block(count, {bytes, size}).records();
    const entry* wrong = nullptr;
    for (std::size_t index = 0; index < count; ++index) {
        const entry& next = entries[index];
        const id_record* const id =
            ::new (records + index) id_record{{file()->size++, 0},
                                              next.hash,
                                              static_cast<std::uint32_t>(next.size),
                                              static_cast<std::uint16_t>(next.start),
                                              static_cast<std::uint8_t>(index)};
        const std::size_t place = next.number - 1;
        if (wrong == nullptr &&
            (next.number == 0 || in.objects[place].reached != decoder::stage::unowned)) {
            wrong = &next;
        }
        // An object that is listed twice keeps its first id.
        if (wrong != nullptr || listed_[place] != nullptr) [[unlikely]] {
            release_id(id);
            continue;
        }
        listed_[place] = id;
        wrong = taken.insert(place, next.hash) ? nullptr : &next;
    }
    if (wrong != nullptr) {
        const std::size_t end = wrong->start + wrong->size;
        in.look_at(in.since(reinterpret_cast<const std::byte*>(bytes + end)));
        return in.fail_damaged("a persistent id is repeated, or is of no new object");
    }
    return true;
}

void id_loader::attach_listed(const decoder& in) noexcept {
    constexpr std::size_t ahead = 24;
    for (std::size_t place = 0; place < listed_.size(); ++place) {
        if (place + (2 * ahead) < listed_.size()) {
            prefetch_id(in.objects[place + (2 * ahead)].target.get());
            if (const any_object* const later = in.objects[place + ahead].target.get()) {
                prefetch_side_id(*later);
            }
        }
        const any_object* const owner = in.objects[place].target.get();
        if (owner == nullptr) {
            release_id(listed_[place]);
        } else if (listed_[place] != nullptr) {
            replace_id(*owner, listed_[place]);
        }
    }
    listed_.clear();
}

void id_loader::release_all() noexcept {
    for (const id_record* const each : listed_) {
        release_id(each);
    }
    listed_.clear();
    file_ = {};
}

} // namespace keel::inline KEEL_ABI::detail
