#pragma once

#include <keel/inspect/wiring.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/vector.hpp>
#include <keel/wire/feeds.hpp>
#include <keel/wire/make.hpp>
#include <keel/wire/state.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Adds to the error a hint: the slot with the nearest name, among those that the signal does fit.
KEEL_COLD inline error with_better_slot(const error& mismatch, const port& source,
                                        const class_info& target, std::string_view name,
                                        std::span<const value> constants) {
    nearest_name nearest{name};
    for (const class_layer* const layer : keel_layers(target)) {
        for (const port* const each : layer->ports) {
            // A slot that would get an empty value fits every signal, so it is not a good guess.
            vector<feed> feeds;
            if (!each->is_signal() && plan_feeds(source, *each, constants, feeds) &&
                (feeds.empty() || feeds.back().how != feed::step::nothing)) {
                nearest.offer(each->notes.name);
            }
        }
    }
    const std::string hint = nearest.hint();
    return make_error(mismatch.code(),
                      {mismatch.reason(), hint, hint.empty() ? "" : ", which fits"});
}

/// `wire_by_name`, except that an error does not name the wire yet.
inline result<connection> find_ports_and_wire(const catalog& types, any_object& sender,
                                              std::string_view signal_name, any_object& target,
                                              std::string_view slot_name,
                                              std::span<const value> constants) {
    const result<const found_name*> from =
        learn_port(types, sender, signal_name, member_kind::signal);
    const result<const found_name*> to = learn_port(types, target, slot_name, member_kind::slot);
    if (!from || !to) {
        // A missing class is reported before a missing port.
        const bool is_class_missing = !to && to.error().code() == errc::unregistered_class;
        return from || (is_class_missing && from.error().code() != errc::unregistered_class)
                   ? to.error()
                   : from.error();
    }
    const port& source = *(*from)->member;
    const class_info& target_class = *(*to)->info;
    // The port's own copy of `make_wire` leaves nothing that points at a plugin which calls this.
    result<connection> made =
        source.wiring->make(sender, source, target, *(*to)->member, constants);
    if (!made) {
        return with_better_slot(made.error(), source, target_class, slot_name, constants);
    }
    return made;
}

std::span<const value> listed_constants(std::span<const value> given) {
    if (given.size() != 1 || !given[0].is<compound>()) {
        return given;
    }
    const compound& items = *given[0].get_if<compound>();
    return {items.data(), items.size()};
}

result<connection> wire_by_name(const catalog& types, any_object& sender,
                                std::string_view signal_name, any_object& target,
                                std::string_view slot_name, std::span<const value> constants) {
    result<connection> made = find_ports_and_wire(types, sender, signal_name, target, slot_name,
                                                  listed_constants(constants));
    if (made) {
        return made;
    }
    error failure = made.error();
    failure.set_path(
        wire_text(type_of(sender).name(), signal_name, type_of(target).name(), slot_name));
    return failure;
}

} // namespace keel::inline KEEL_ABI::detail
