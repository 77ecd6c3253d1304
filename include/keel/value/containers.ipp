#pragma once

#include <keel/value/containers.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/codec/parts.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/value/compare.hpp>
#include <keel/value/held.hpp>
#include <keel/value/print.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

part element_at(const part& whole, std::size_t index) {
    part found;
    return index < whole.type->actions->list(whole.address, index, {&found, 1}) ? found : part{};
}

std::size_t element_count(const part& whole) {
    part unused;
    return whole.type->actions->list(whole.address, 0, {&unused, 1});
}

/// Whether the key is a NaN, or has one inside.
inline bool differs_from_itself(const part& key) {
    const type_code code = key.type->code;
    return (!is_scalar(code) || code == type_code::f32 || code == type_code::f64) &&
           std::is_neq(comparer{}.compare(key, key));
}

inline void run_edit(const part& container, container_edit job) {
    container.type->actions->edit(const_cast<void*>(container.address), job);
}

result<const void*> insert_entry(const part& container, std::size_t index,
                                 function_ref<result<void>(encoder&)> write_entry,
                                 const part& model) {
    // The entry is read into a container of its own, so that a failure leaves this one alone.
    transfer carrier;
    carrier.out.put_varint(1);
    const result<void> written = write_entry(carrier.out);
    const result<held> donor = written ? carrier.make(*container.type) : written.error();
    if (!donor) {
        return donor.error();
    }
    const operations& actions = *container.type->actions;
    void* const address = const_cast<void*>(donor->view().address);
    if (model.type != nullptr && actions.is_lossy) {
        const vector<part> entry = parts_inside(donor->view());
        copy_transients(model, entry.empty() ? part{} : entry.back());
    }
    if (part key; actions.find != nullptr && actions.list(address, 0, {&key, 1}) != 0) {
        if (differs_from_itself(key)) {
            return make_error(errc::bad_value, {printed(key), " cannot be a key"});
        }
        if (actions.has_unique_keys &&
            actions.find(container.address, key.address).type != nullptr) {
            return make_error(errc::bad_value, {"the key ", printed(key), " is there already"});
        }
    }
    container_edit job{.what = container_edit::action::insert, .to = index, .donor = address};
    actions.edit(const_cast<void*>(container.address), job);
    if (job.is_full) {
        return make_error(errc::bad_value, {"the container is full"});
    }
    return job.key;
}

void erase_entry(const part& container, std::size_t index) {
    run_edit(container, {.what = container_edit::action::erase, .from = index});
}

void erase_key(const part& container, const void* key) {
    run_edit(container, {.what = container_edit::action::erase, .key = key});
}

void move_entry(const part& sequence, std::size_t from, std::size_t to) {
    run_edit(sequence, {.what = container_edit::action::move, .from = from, .to = to});
}

inline void reorder_linked(const part& sequence, const vector<std::size_t>& places) {
    address_map ranks;
    const std::size_t* next = places.begin();
    for (const part& each : parts_inside(sequence)) {
        ranks[each.address] = static_cast<std::uint32_t>(*next++);
    }
    const auto rank_of = [](const void* table, const void* element) -> std::size_t {
        return static_cast<const address_map*>(table)->find(element);
    };
    run_edit(sequence, {.what = container_edit::action::sort, .key = &ranks, .rank_of = rank_of});
}

void reorder_entries(const part& sequence, vector<std::size_t> places) {
    if (!sequence.type->actions->is_indexed) {
        return reorder_linked(sequence, places);
    }
    for (std::size_t from = 0; from < places.size(); ++from) {
        while (places[from] != from) {
            const std::size_t to = places[from];
            run_edit(sequence, {.what = container_edit::action::swap, .from = from, .to = to});
            places[from] = detail::exchange(places[to], to);
        }
    }
}

part find_entry(const part& container, const part& key) {
    return differs_from_itself(key) ? part{}
                                    : container.type->actions->find(container.address, key.address);
}

} // namespace keel::inline KEEL_ABI::detail
