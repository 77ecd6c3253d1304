#pragma once

#include <keel/patch/history_baseline.hpp>

#include <keel/core/exchange.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/differ.hpp>

#include <atomic>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Copies the fields that are plain bytes from one record of an object over another, and returns
/// whether the two are then equal. So the commonest edits need no further image to be kept.
inline bool overwrite_record(const image_record& kept, const image_record& fresh) {
    differ check_equal;
    if (kept.number != 0) {
        const graph_image& old_image = *kept.image.get();
        const graph_image& new_image = *fresh.image.get();
        const vector<const saved_type*>& old_types = old_image.fields_of(kept.number);
        const vector<const saved_type*>& new_types = new_image.fields_of(fresh.number);
        value_walker& walker = check_equal.walker();
        const value_parts olds = walker.split(old_types, old_image.record_of(kept.number));
        const value_parts news = walker.split(new_types, new_image.record_of(fresh.number));
        for (std::size_t index = 0; index < olds.size() && index < news.size(); ++index) {
            if (const std::size_t size = old_types[index]->plain_size;
                size != 0 && size == new_types[index]->plain_size) {
                news[index].copy(const_cast<char*>(olds[index].data()), size);
            }
        }
    }
    return !compare_records(check_equal, kept, fresh) && check_equal.walker().status;
}

vector<record_change> history_baseline::changes_to(const image_ptr& image) const {
    vector<record_change> changes;
    const auto add = [&](const void* key, object_id number) {
        changes.push_back({key, {find(key).record, {image, number}}});
    };
    if (!image.get()->root().empty()) {
        add(root_key(), 0);
    }
    for (object_id number = 1; number <= image.get()->ids.size(); ++number) {
        if (image.get()->has_record(number)) {
            add(image.get()->id_of(number), number);
        }
    }
    return changes;
}

const id_record* history_baseline::find_same_id(const id_record& id) {
    if (by_text_.empty()) {
        number_table all;
        all.reserve(entries_.size());
        for (std::size_t number = 1; number < entries_.size(); ++number) {
            if (entries_[number].record.number != 0) {
                all[hash_of(id_of_key(entries_[number].key))] = number;
            }
        }
        by_text_.swap(all);
    }
    const auto found = by_text_.find(hash_of(id));
    const id_record* const known =
        found != by_text_.end() ? &id_of_key(entries_[static_cast<std::size_t>(found->second)].key)
                                : nullptr;
    return known != nullptr && is_same_id(*known, id) ? known : nullptr;
}

result<void> history_baseline::accept(const graph_update& update, bool keeps_old_records) {
    const graph_image& image = *update.image.get();
    const bool replaces_all = image.is_whole && !keeps_old_records;
    const bool may_overwrite = !image.is_whole && !keeps_old_records;
    add_layouts(layouts_, image);
    bool is_image_kept = false;
    mention_finder finder;
    for (const record_change& each : update.changes) {
        const std::uint32_t number = find_or_add(each.key);
        const image_record& fresh = each.sides[new_side];
        if (fresh.number != 0) {
            entries_[number].address = id_of_key(each.key).owner.load(std::memory_order_relaxed);
        }
        if (may_overwrite && fresh && entries_[number].record &&
            overwrite_record(entries_[number].record, fresh)) {
            continue;
        }
        if (fresh && !replaces_all && !entries_[number].is_scattered) {
            scattered_.push_back(each.key);
            entries_[number].is_scattered = true;
        }
        is_image_kept = is_image_kept || fresh;
        set_record(number, fresh);
        set_links(number, finder.mentions_of(fresh));
        release_if_unused(number);
    }
    if (replaces_all) {
        move_all_to(update.image);
    } else if (is_image_kept) {
        later_memory_ += image.memory();
    }
    return finder.walker.status;
}

void history_baseline::move_all_to(const image_ptr& image) noexcept {
    const id_list& ids = image.get()->ids;
    std::uint32_t number = number_of(root_key());
    entries_[number].record = {image, 0};
    entries_[number].is_scattered = false;
    for (std::size_t place = 0; place < ids.size(); ++place) {
        // Entries mostly have the order of the image.
        number = number + 1 < entries_.size() && entries_[number + 1].key == ids[place]
                     ? number + 1
                     : number_of(ids[place]);
        entries_[number].record = {image, static_cast<object_id>(place + 1)};
        entries_[number].is_scattered = false;
    }
    scattered_ = {};
    gathered_memory_ = later_memory_ = 0;
}

void history_baseline::swap_ids(id_swaps& swaps) {
    for (std::size_t number = 1; number < entries_.size(); ++number) {
        entry& each = entries_[number];
        swaps.apply_to(each.record);
        if (const id_record* const later = swaps.successor_of(each.key)) {
            numbers_[later] = static_cast<std::uint32_t>(number);
            numbers_.erase(detail::exchange(each.key, later));
            each.address = later->owner.load(std::memory_order_relaxed);
            if (each.is_scattered) {
                scattered_.push_back(later);
            }
        }
    }
}

const vector<const void*>& history_baseline::scattered() {
    // A key that has left the graph and come back is listed twice.
    erase_if(scattered_, [this](const void* key) {
        entry& found = entries_[number_of(key)];
        return !detail::exchange(found.is_scattered, false) || !found.record;
    });
    for (const void* const key : scattered_) {
        entries_[number_of(key)].is_scattered = true;
    }
    return scattered_;
}

void history_baseline::gather(const image_ptr& image) {
    differ check_equal;
    const auto move_record = [&](const void* key, object_id number) {
        entry& found = entries_[number_of(key)];
        const image_record fresh{image, number};
        if (found.is_scattered && !compare_records(check_equal, found.record, fresh) &&
            check_equal.walker().status) {
            found.record = fresh;
        }
    };
    // The differ remembers the types that it has met, so their images must outlive it.
    vector<image_ptr> earlier;
    for (const void* const key : scattered_) {
        earlier.push_back(find(key).record.image);
    }
    move_record(root_key(), 0);
    for (object_id number = 1; number <= image.get()->ids.size(); ++number) {
        if (image.get()->has_record(number)) {
            move_record(image.get()->id_of(number), number);
        }
    }
    gathered_memory_ = later_memory_ = image.get()->memory();
}

std::uint32_t history_baseline::find_or_add(const void* key) {
    std::uint32_t& number = numbers_[key];
    if (number != 0) {
        return number;
    }
    if (first_free_entry_ == 0) {
        entries_.emplace_back();
        number = static_cast<std::uint32_t>(entries_.size() - 1);
    } else {
        number = detail::exchange(first_free_entry_, entries_[first_free_entry_].first_outgoing);
    }
    entries_[number] = {key};
    return number;
}

void history_baseline::release_if_unused(std::uint32_t number) noexcept {
    entry& unused = entries_[number];
    if (unused.key == nullptr || unused.record ||
        (unused.first_outgoing | unused.first_owning | unused.first_weak) != 0) {
        return;
    }
    if (numbers_.find(unused.key) == number) {
        numbers_.erase(unused.key);
    }
    unused = {.first_outgoing = detail::exchange(first_free_entry_, number)};
}

void history_baseline::set_record(std::uint32_t number, const image_record& record) {
    entry& changed = entries_[number];
    if (!by_text_.empty() && (changed.record.number == 0) != (record.number == 0)) {
        const std::uint64_t hash = hash_of(id_of_key(changed.key));
        // Another object may have taken over the text.
        if (std::uint64_t& holder = by_text_[hash]; record) {
            holder = number;
        } else if (holder == number || holder == 0) {
            by_text_.erase(hash);
        }
    }
    changed.record = record;
}

void history_baseline::set_links(std::uint32_t source,
                                 const vector<mention_finder::mention>& mentions) {
    // The links stay up to the first that differs.
    std::uint32_t last = 0;
    std::uint32_t rest = entries_[source].first_outgoing;
    const mention_finder::mention* next = mentions.begin();
    for (; next != mentions.end() && rest != 0 && links_[rest].owns == next->owns &&
           entries_[links_[rest].target].key == next->key;
         ++next) {
        last = detail::exchange(rest, links_[rest].next_outgoing);
    }
    const auto end_with = [&](std::uint32_t number) {
        (last != 0 ? links_[last].next_outgoing : entries_[source].first_outgoing) = number;
        last = number;
    };
    for (; next != mentions.end(); ++next) {
        end_with(add_link(source, *next));
    }
    end_with(0);
    while (rest != 0) {
        remove_link(detail::exchange(rest, links_[rest].next_outgoing));
    }
}

std::uint32_t history_baseline::add_link(std::uint32_t source,
                                         const mention_finder::mention& mention) {
    const std::uint32_t target = find_or_add(mention.key);
    if (first_free_link_ == 0) {
        links_.emplace_back();
        first_free_link_ = static_cast<std::uint32_t>(links_.size() - 1);
    }
    const std::uint32_t number =
        detail::exchange(first_free_link_, links_[first_free_link_].next_outgoing);
    std::uint32_t& first =
        mention.owns ? entries_[target].first_owning : entries_[target].first_weak;
    links_[number] = {source, target, 0, 0, first, mention.owns};
    if (first != 0) {
        links_[first].previous_incoming = number;
    }
    return first = number;
}

void history_baseline::remove_link(std::uint32_t number) noexcept {
    const link gone = links_[number];
    entry& target = entries_[gone.target];
    std::uint32_t& first = gone.owns ? target.first_owning : target.first_weak;
    (gone.previous_incoming != 0 ? links_[gone.previous_incoming].next_incoming : first) =
        gone.next_incoming;
    if (gone.next_incoming != 0) {
        links_[gone.next_incoming].previous_incoming = gone.previous_incoming;
    }
    links_[number] = {.next_outgoing = detail::exchange(first_free_link_, number)};
    release_if_unused(gone.target);
}

} // namespace keel::inline KEEL_ABI::detail
