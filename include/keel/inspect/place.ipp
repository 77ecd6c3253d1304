#pragma once

#include <keel/inspect/place.hpp>

#include <keel/value/converter.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/simple.hpp>
#include <keel/value/transfer.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Calls the setter of a simple property. As in a load, only the code and the reason of its error
/// are passed on.
inline result<void> call_simple_setter(const place& target, const void* source) {
    const result<void> answer =
        target.field->property->set(const_cast<void*>(target.owner), source);
    if (!answer) [[unlikely]] {
        return make_error(answer.error().code(), {answer.error().reason()});
    }
    return {};
}

/// Reads what was written to `carrier` into the place.
inline result<void> read_into(const place& target, transfer& carrier) {
    return carrier.deliver([&](decoder& in) {
        return target.item.address == nullptr
                   ? target.field->read(in, const_cast<void*>(target.owner), nullptr)
                   : target.item.type->actions->read(in, const_cast<void*>(target.item.address),
                                                     nullptr);
    });
}

/// `place::assign`, through the saved form.
KEEL_NOINLINE inline result<void> assign_by_codec(const place& target, const part& given,
                                                  const path_objects& objects) {
    const path_objects::guard alive{objects};
    const shape& type = *target.item.type;
    transfer carrier;
    converter change{carrier.out};
    if (result<void> written = target.field != nullptr ? change.write_field(given, *target.field)
                                                       : change.write(given, type);
        !written) {
        return written;
    }
    if (type.actions->peek == nullptr && type.actions->make != nullptr) {
        // Read it into a new value first. If one part is refused, the target has then not changed.
        const result<held> trial = carrier.make(type);
        if (!trial && trial.error().code() != errc::cannot_create) {
            return trial.error();
        }
    }
    return read_into(target, carrier);
}

/// Calls a getter that gives a simple value, and makes that where the caller wants it.
inline result<value> call_simple_getter(const place& source) {
    result<value> made{nullptr};
    keel_held(*made).construct(*source.item.type, [&](void* storage) {
        source.field->property->get(source.owner, storage);
    });
    return made;
}

/// A copy of any other property, through its saved form.
KEEL_NOINLINE inline result<value> copy_by_codec(const place& source) {
    inspector look;
    const part found = look.field({nullptr, source.owner}, *source.field);
    return look.failure ? *look.failure : copy_of(found);
}

result<value> place::copy_large_or_computed() const {
    if (item.address != nullptr) {
        return copy_of(item);
    }
    if (field->property->view != nullptr) {
        return copy_of({item.type, field->property->view(owner)});
    }
    return field->property->get != nullptr ? call_simple_getter(*this) : copy_by_codec(*this);
}

result<void> place::assign(const part& given, const path_objects& objects) const {
    void* const address = const_cast<void*>(item.address);
    held room;
    if (const void* const made = as_simple(given, *item.type, room)) {
        if (field == nullptr || obeys_range(*field, made)) [[likely]] {
            if (address != nullptr) {
                assign_simple(*item.type, address, made);
                return {};
            }
            if (field->property->set != nullptr) {
                const path_objects::guard alive{objects};
                return call_simple_setter(*this, made);
            }
        }
    } else if (address != nullptr && assign_simple_parts(*item.type, address, given)) {
        return {};
    }
    return assign_by_codec(*this, given, objects);
}

result<void> place::write_back(part changed) const {
    if (item.address == nullptr && field->property->set != nullptr) {
        return call_simple_setter(*this, changed.address);
    }
    transfer carrier;
    changed.type->actions->write(carrier.out, changed.address);
    return read_into(*this, carrier);
}

} // namespace keel::inline KEEL_ABI::detail
