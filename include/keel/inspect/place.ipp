#pragma once

#include <keel/inspect/place.hpp>

#include <keel/inspect/read_only.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/converter.hpp>
#include <keel/value/exchange.hpp>
#include <keel/value/overwrite.hpp>
#include <keel/value/simple.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Fails if assigning `given`, whose saved form is in `carrier`, would change a read-only field, or
/// leave behind a transient member that is to be replaced.
inline result<void> check_assignment(const place& target, const part& given, transfer& carrier) {
    const shape& type = *target.item.type;
    if (conversion_services::is_replacing_whole()) {
        const field_shape* const member = find_uncopyable_transient(type);
        return member == nullptr
                   ? result<void>{}
                   : make_error(errc::not_writable, {"the transient member ", member->notes.name,
                                                     " cannot be copied with the rest"});
    }
    if (!has_read_only(type)) {
        return {};
    }
    inspector look;
    const part present = target.item.address != nullptr
                             ? target.item
                             : look.field({nullptr, target.owner}, *target.field);
    const part proposed = given.type != nullptr && is_same_type(*given.type, type)
                              ? given
                              : look.keep(carrier.make(type), true);
    return look.failure ? *look.failure : check_read_only(present, proposed);
}

/// Reads the saved form of `given` from `carrier`, and adds the transient members that come with
/// it. On an error nothing has changed.
inline result<void> read_place(const place& target, const part& given, transfer& carrier) {
    const auto fill = [&](const part& item) {
        result<void> status = overwrite(item, carrier);
        if (status) {
            copy_transients(given, item,
                            conversion_services::is_replacing_whole() ? transient_scope::all
                                                                      : transient_scope::elements);
        }
        return status;
    };
    if (target.item.address != nullptr) {
        return fill(target.item);
    }
    if (held copy;
        has_transients(*target.item.type) && take_property(*target.field, target.owner, copy)) {
        const result<void> filled = fill(copy.view());
        return filled ? target.write_back(copy.view()) : filled;
    }
    // A property's value is read whole before its setter is called.
    return carrier.deliver([&](decoder& in) {
        return target.field->read(in, const_cast<void*>(target.owner), nullptr);
    });
}

/// `place::assign`, through the saved form.
KEEL_NOINLINE inline result<void> assign_by_codec(const place& target, const part& given) {
    const shape& type = *target.item.type;
    transfer carrier;
    converter change{carrier.out};
    result<void> status = target.field != nullptr ? change.write_field(given, *target.field)
                                                  : change.write(given, type);
    status = status ? check_assignment(target, given, carrier) : status;
    if (!status) {
        return status;
    }
    status = read_place(target, given, carrier);
    if (status || status.error().code() != errc::cannot_create ||
        type.actions->copying == nullptr || given.type == nullptr ||
        !is_same_type(*given.type, type)) {
        return status;
    }
    // A constructor lacks a service, but C++ can copy the value without one.
    const result<value> copy = copy_of(given);
    if (!copy) {
        return copy.error();
    }
    return target.item.address == nullptr
               ? target.write_back(keel_view(*copy))
               : give_by(*type.actions->copying, target.item.address, keel_view(*copy));
}

/// Assigns to a member that is simple or has simple parts. False if it has done nothing.
inline bool assign_member(const place& target, const part& given) {
    const shape& type = *target.item.type;
    void* const address = const_cast<void*>(target.item.address);
    held room;
    const void* const made = as_simple(given, type, room);
    if (made == nullptr) {
        return assign_simple_parts(type, address, given);
    }
    if (target.field != nullptr && !obeys_range(*target.field, made)) [[unlikely]] {
        return false;
    }
    assign_simple(type, address, made);
    return true;
}

/// Calls a getter that gives a simple value, and makes that where the caller wants it.
inline result<value> call_simple_getter(const place& source) {
    result<value> made{nullptr};
    keel_held(*made).construct(*source.item.type, [&](void* storage) {
        source.field->property->get(source.owner, storage);
    });
    return made;
}

/// A copy of any other property.
KEEL_NOINLINE inline result<value> call_getter(const place& source) {
    held copy;
    const result<void> taken = take_property(*source.field, source.owner, copy);
    return taken ? result<value>{value{std::move(copy)}} : taken.error();
}

result<value> place::copy_large_or_computed() const {
    if (item.address != nullptr) {
        return copy_of(item);
    }
    if (field->property->view != nullptr && field->property->exchange.take == nullptr) {
        return copy_of({item.type, field->property->view(owner)});
    }
    return field->property->get != nullptr ? call_simple_getter(*this) : call_getter(*this);
}

result<void> place::assign(const part& given) const {
    if (item.address != nullptr) {
        return assign_member(*this, given) ? result<void>{} : assign_by_codec(*this, given);
    }
    held room;
    const void* const made =
        field->property->set != nullptr ? as_simple(given, *item.type, room) : nullptr;
    return made != nullptr && obeys_range(*field, made)
               ? give_property(*field, owner, {item.type, made})
               : assign_by_codec(*this, given);
}

result<void> place::assign_in(any_object& object, const field_shape& top, const part& given) const {
    // Most assignments release no object and run no setter, and so need no count of this one.
    const shape& inner = item.type->actions->fill != nullptr ? item.type->parts[0]() : *item.type;
    if (item.address != nullptr && inner.code != type_code::ref && assign_member(*this, given)) {
        object.on_changed(top.notes.name);
        return {};
    }
    const object_ptr alive{&object};
    result<void> assigned = assign(given);
    if (assigned) {
        object.on_changed(top.notes.name);
    }
    return assigned;
}

result<void> place::write_back(const part& changed) const {
    return item.address == nullptr ? give_property(*field, owner, changed)
                                   : give_stand_in(item, changed);
}

} // namespace keel::inline KEEL_ABI::detail
