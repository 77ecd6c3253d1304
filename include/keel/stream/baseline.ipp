#pragma once

#include <keel/stream/baseline.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>
#include <keel/patch/byte_text.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void baseline::retire_object(object_id id) {
    objects_retired_.resize(id < objects_retired_.size() ? objects_retired_.size() : id);
    objects_retired_[id - 1] = last_retired_ = message_;
    if (id <= records_.size()) {
        std::string{}.swap(records_[id - 1].bytes);
        records_[id - 1].message = 0;
    }
}

void baseline::retire_array(std::size_t number) {
    arrays_retired_.resize(number < arrays_retired_.size() ? arrays_retired_.size() : number);
    arrays_retired_[number - 1] = last_retired_ = message_;
}

void baseline::add_array(std::string_view elements, std::size_t number) {
    new_arrays_.push_back({elements, number});
}

void baseline::add_record(object_id id, std::string_view bytes, std::uint32_t definition) {
    const auto start_of = [](const new_array& each) { return order_of(each.elements); };
    if (new_records_.empty() && new_arrays_.size() > 1) {
        detail::sort(new_arrays_, [&](const new_array& left, const new_array& right) {
            return start_of(left) < start_of(right);
        });
    }
    records_.resize(id < records_.size() ? records_.size() : id);
    std::string& kept = new_records_.push_back({id, {{}, message_, definition}}).next.bytes;
    for (const new_array* each = first_from(new_arrays_, order_of(bytes), start_of);
         each != new_arrays_.end() && start_of(*each) < order_of(bytes) + bytes.size(); ++each) {
        // One that starts earlier is inside the last array, and has gone with it.
        if (start_of(*each) > order_of(bytes)) {
            const auto start = static_cast<std::size_t>(each->elements.data() - bytes.data());
            binary_writer mark;
            mark.put_varint(new_array_mark + each->number);
            kept += bytes.substr(0, start - 1);
            kept += chars_of(mark);
            const std::size_t end = start + each->elements.size();
            bytes.remove_prefix(end < bytes.size() ? end : bytes.size());
        }
    }
    kept += bytes;
}

void baseline::commit() noexcept {
    for (new_record& each : new_records_) {
        detail::swap_values(records_[each.id - 1], each.next);
    }
    ++message_;
    roll_back();
}

void baseline::roll_back() noexcept {
    new_arrays_ = {};
    new_records_ = {};
}

} // namespace keel::inline KEEL_ABI::detail
