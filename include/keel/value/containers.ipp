#pragma once

#include <keel/value/containers.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/value/compare.hpp>
#include <keel/value/held.hpp>
#include <keel/value/print.hpp>
#include <keel/value/transfer.hpp>

#include <compare>
#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Whether the key is a NaN, or has one inside.
inline bool differs_from_itself(const part& key) {
    const type_code code = key.type->code;
    return (!is_scalar(code) || code == type_code::f32 || code == type_code::f64) &&
           std::is_neq(comparer{}.compare(key, key));
}

inline const void* run_edit(const part& container, container_edit job) {
    container.type->actions->edit(const_cast<void*>(container.address), job);
    return job.key;
}

result<const void*> insert_entry(const part& container, std::size_t index,
                                 function_ref<result<void>(encoder&)> write_entry) {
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
    if (part key; actions.find != nullptr && actions.list(address, 0, {&key, 1}) != 0) {
        if (differs_from_itself(key)) {
            return make_error(errc::bad_value, {printed(key), " cannot be a key"});
        }
        if (actions.has_unique_keys &&
            actions.find(container.address, key.address).type != nullptr) {
            return make_error(errc::bad_value, {"the key ", printed(key), " is there already"});
        }
    }
    return run_edit(container,
                    {.what = container_edit::action::insert, .to = index, .donor = address});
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

void reorder_entries(const part& sequence, vector<std::size_t> places) {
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
