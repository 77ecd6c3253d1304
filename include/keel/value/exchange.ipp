#pragma once

#include <keel/value/exchange.hpp>

#include <keel/core/error.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Reads a new value of this type from what `write` gives for `source`.
KEEL_NOINLINE inline result<void> copy_by_saved_form(const shape& type,
                                                     void (*write)(codec_output&, const void*),
                                                     const void* source, held& copy) {
    transfer carrier;
    write(carrier.out, source);
    return carrier.deliver([&](decoder& in) { return copy.read(type, in, nullptr); });
}

result<void> copy_property(const field_shape& field, const void* owner, held& copy) {
    const exchange_operations& exchange = field.property->exchange;
    return exchange.take != nullptr ? copy.take_from(field.type(), exchange, owner)
                                    : copy_by_saved_form(field.type(), field.write_at, owner, copy);
}

inline bool can_take_stand_in(const operations& actions) noexcept {
    return actions.opening != nullptr && actions.opening->take != nullptr;
}

result<void> copy_stand_in(const part& whole, held& copy) {
    const operations& actions = *whole.type->actions;
    return can_take_stand_in(actions)
               ? copy.take_from(actions.stand_in(), *actions.opening, whole.address)
               : copy_by_saved_form(actions.stand_in(), actions.write, whole.address, copy);
}

inline void complete_copy(const part& source, const held& copy, const field_shape** lost) {
    const field_shape* const left_out = copy_transients(source, copy.view());
    if (lost != nullptr) {
        *lost = left_out;
    }
}

result<void> take_property(const field_shape& field, const void* owner, held& copy,
                           const field_shape** lost) {
    result<void> copied = copy_property(field, owner, copy);
    const property_operations& property = *field.property;
    if (copied && property.exchange.take == nullptr && property.view != nullptr) {
        complete_copy({&field.type(), property.view(owner)}, copy, lost);
    }
    return copied;
}

result<void> take_stand_in(const part& whole, held& copy, const field_shape** lost) {
    result<void> copied = copy_stand_in(whole, copy);
    const operations& actions = *whole.type->actions;
    if (copied && !can_take_stand_in(actions) && actions.view != nullptr) {
        complete_copy(actions.view(whole.address), copy, lost);
    }
    return copied;
}

result<void> give_by(const exchange_operations& exchange, const void* target, const part& changed) {
    return transfer{}.deliver([&](decoder& in) {
        return exchange.give(in, const_cast<void*>(target), const_cast<void*>(changed.address));
    });
}

/// Lets `read` read the saved form of `changed` into `target`.
KEEL_NOINLINE inline result<void> give_by_saved_form(bool (*read)(codec_input&, void*, const plan*),
                                                     const void* target, const part& changed) {
    transfer carrier;
    changed.type->actions->write(carrier.out, changed.address);
    return carrier.deliver(
        [&](decoder& in) { return read(in, const_cast<void*>(target), nullptr); });
}

result<void> give_property(const field_shape& field, const void* owner, const part& changed) {
    const property_operations& property = *field.property;
    if (property.set == nullptr) {
        return property.exchange.give != nullptr
                   ? give_by(property.exchange, owner, changed)
                   : give_by_saved_form(field.read_at, owner, changed);
    }
    const result<void> answer = property.set(const_cast<void*>(owner), changed.address);
    if (!answer) [[unlikely]] {
        // As in a load, only the code and the reason of a setter's error are passed on.
        return make_error(answer.error().code(), {answer.error().reason()});
    }
    return {};
}

result<void> give_stand_in(const part& whole, const part& changed) {
    const operations& actions = *whole.type->actions;
    return actions.opening != nullptr && actions.opening->give != nullptr
               ? give_by(*actions.opening, whole.address, changed)
               : give_by_saved_form(actions.read, whole.address, changed);
}

} // namespace keel::inline KEEL_ABI::detail
