#pragma once

#include <keel/codec/field_loader.hpp>

#include <keel/codec/decoder.hpp>
#include <keel/core/exchange.hpp>

#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool field_loader::read(const field_shape& field, const plan* how, std::size_t rank) {
    waiting_value& later = add(field, rank);
    return field.is_property() ? field.hold(in_, owner_, how, later) : field.read(in_, owner_, how);
}

waiting_value& field_loader::add(const field_shape& field, std::size_t rank) {
    return fields_.emplace_back(loaded_field{&field, rank}).value;
}

bool field_loader::finish() {
    for (const loaded_field& each : fields_) {
        if (each.value.run_all != nullptr) {
            return each.value.run_all(*this);
        }
    }
    return true;
}

bool field_loader::run_setters() {
    // An insertion sort, as they are few and mostly in order, and it allocates nothing.
    for (std::size_t next = 1; next < fields_.size(); ++next) {
        for (std::size_t at = next; at != 0 && fields_[at].rank < fields_[at - 1].rank; --at) {
            detail::swap_values(fields_[at], fields_[at - 1]);
        }
    }
    const auto has_setter = [](const loaded_field& each) { return each.value.set != nullptr; };
    // Members that are described before the first setter may be changed by it.
    const loaded_field* first = fields_.begin();
    while (first != fields_.end() && !first->field->is_property()) {
        ++first;
    }
    erase_at(fields_, 0, static_cast<std::size_t>(first - fields_.begin()));
    round_trip loaded{in_.depth};
    const loaded_field* last = nullptr;
    for (loaded_field& each : fields_) {
        each.bytes = fields_.size() == 1 ? byte_range{} : record(loaded, each, each.value.address);
        last = each.field->is_property() ? &each : last;
    }
    for (loaded_field& each : fields_) {
        each.is_refused =
            has_setter(each) && !each.value.set(in_, owner_, each.value.address, each.value.place);
        if (each.is_refused && each.bytes.size == 0) {
            return in_.blame_field(each.field->notes.name);
        }
    }
    if (!restore_members(loaded)) {
        return false;
    }
    for (loaded_field& each : fields_) {
        // Nothing can have changed for the last setter, unless a field was loaded again.
        if (&each == last && has_setter(each) && !has_reloaded_) {
            return !each.is_refused || in_.blame_field(each.field->notes.name);
        }
        if (each.field->is_property() && (each.is_refused || differs(loaded, each)) &&
            !reload(loaded, each)) {
            return false;
        }
    }
    return restore_members(loaded);
}

field_loader::byte_range field_loader::record(round_trip& loaded, const loaded_field& each,
                                              const void* address) const {
    const std::size_t start = loaded.out.buffer().size();
    if (address != nullptr) {
        each.field->type().actions->write(loaded.out, address);
    } else {
        each.field->write(loaded.out, owner_);
    }
    if (loaded.out.failure) {
        loaded.out.failure.reset();
        return {};
    }
    return byte_range{start, loaded.out.buffer().size() - start};
}

bool field_loader::differs(round_trip& loaded, const loaded_field& each) const {
    if (each.bytes.size == 0) {
        return false;
    }
    const byte_range now = record(loaded, each, nullptr);
    const std::byte* const bytes = loaded.out.buffer().data();
    return now.size != 0 &&
           (now.size != each.bytes.size ||
            std::memcmp(bytes + now.start, bytes + each.bytes.start, now.size) != 0);
}

bool field_loader::restore_members(round_trip& loaded) {
    for (const loaded_field& each : fields_) {
        if (!each.field->is_property() && differs(loaded, each) && !reload(loaded, each)) {
            return false;
        }
    }
    return true;
}

bool field_loader::reload(round_trip& loaded, const loaded_field& each) {
    has_reloaded_ = true;
    if (in_.work(each.bytes.size)) {
        decoder from = loaded.reader(*in_.context, each.bytes.start);
        from.budget.effort = in_.budget.effort;
        const bool is_read = each.field->read(from, owner_, nullptr);
        in_.budget.effort = from.budget.effort;
        if (is_read) {
            return true;
        }
        const error cause = from.failure();
        in_.fail(cause.code(), cause.reason(), each.value.place);
    }
    return in_.blame_field(each.field->notes.name);
}

} // namespace keel::inline KEEL_ABI::detail
