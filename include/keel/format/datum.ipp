#pragma once

#include <keel/format/datum.hpp>

#include <array>
#include <new>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

datum::datum(datum&& other) noexcept {
    construct_from(other);
}

datum& datum::operator=(datum&& other) noexcept {
    datum taken{std::move(other)}; // it may be one of this datum's parts
    destroy();
    construct_from(taken);
    return *this;
}

datum::~datum() {
    destroy();
}

void datum::set_number(std::int64_t number) {
    std::array<std::byte, sizeof(number)> saved{};
    store_number(saved.data(), number);
    set_bytes(saved.data(), saved.size());
}

void datum::set_bytes(const std::byte* first, std::size_t size) {
    std::string& stored = bytes();
    stored.clear();
    stored.append(reinterpret_cast<const char*>(first), size);
}

datum& datum::become(kind wanted) noexcept {
    if (kind_ == kind::edited && edited_->items.kind_ == wanted) {
        return edited_->items;
    }
    destroy();
    kind_ = wanted;
    switch (wanted) {
    case kind::parts:
        ::new (&parts_) vector<datum>;
        break;
    case kind::target:
        ::new (&target_) object_ptr;
        break;
    case kind::observed:
        ::new (&observed_) weak_ptr;
        break;
    case kind::array:
        ::new (&array_) array_ptr;
        break;
    default:
        ::new (&bytes_) std::string;
    }
    return *this;
}

erased_range& datum::start_editing() {
    if (kind_ != kind::edited) {
        auto* const list = new edited_list{std::move(*this), {}};
        destroy();
        edited_ = list;
        kind_ = kind::edited;
    }
    return edited_->erased;
}

void datum::destroy() noexcept {
    switch (kind_) {
    case kind::bytes:
        return bytes_.~basic_string();
    case kind::target:
        return target_.~object_ptr();
    case kind::observed:
        return observed_.~weak_ptr();
    case kind::array:
        return array_.~array_ptr();
    case kind::edited:
        delete edited_;
        return;
    case kind::parts:
        break;
    }
    // Before a part is destroyed, its own parts are moved up into this list.
    while (!parts_.empty()) {
        vector<datum> inner;
        datum& last =
            parts_.back().kind_ == kind::edited ? parts_.back().edited_->items : parts_.back();
        if (last.kind_ == kind::parts) {
            inner.swap(last.parts_);
        }
        parts_.pop_back();
        if (inner.size() > parts_.size()) {
            inner.swap(parts_);
        }
        for (datum& each : inner) {
            parts_.push_back(std::move(each));
        }
    }
    parts_.~vector();
}

void datum::construct_from(datum& other) noexcept {
    kind_ = other.kind_;
    switch (kind_) {
    case kind::bytes:
        ::new (&bytes_) std::string(std::move(other.bytes_));
        break;
    case kind::parts:
        ::new (&parts_) vector<datum>(std::move(other.parts_));
        break;
    case kind::target:
        ::new (&target_) object_ptr(std::move(other.target_));
        break;
    case kind::observed:
        ::new (&observed_) weak_ptr(std::move(other.observed_));
        break;
    case kind::array:
        ::new (&array_) array_ptr(std::move(other.array_));
        break;
    case kind::edited:
        edited_ = other.edited_;
        other.kind_ = kind::bytes;
        ::new (&other.bytes_) std::string;
        break;
    }
}

} // namespace keel::inline KEEL_ABI::detail
