#pragma once

#include <keel/value/held.hpp>

#include <keel/codec/all_codecs.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/text.hpp>

#include <cstdint>
#include <cstring>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A list of types whose values never pin a plugin. All but the first are numbers.
template <class... Types>
struct common_type_list {
    static constexpr const type_identity* identities[] = {&identity_of<Types>...};
    static constexpr shape_source shapes[] = {&shape_of<Types>...};
};

/// Each type here adds about 1 KB of code to a program that uses values.
using common_types = common_type_list<std::string, bool, std::int32_t, float, double>;

void held::take_plugin_value(held& other) noexcept {
    if ((type_ & pinned_bit) != 0) {
        move_stored(*own_shape(), other);
        own_shape()->home->pin(this);
    } else if (type_ == common_bit) {
        storage_for<std::string>.move(&storage_, &other.storage_);
    } else {
        std::memcpy(&storage_, &other.storage_, sizeof(std::uint64_t));
    }
    other.reset_plugin_value();
}

void held::set_plugin_type(const shape& type) noexcept {
    if (!type.home->may_unload()) {
        return;
    }
    std::uintptr_t index = 0;
    for (const type_identity* const common : common_types::identities) {
        if (*common == *type.actions->identity) {
            type_ = (index << flag_bits) | common_bit;
            return;
        }
        ++index;
    }
    type_ |= pinned_bit;
    type.home->pin(this);
}

const shape* held::plugin_type() const noexcept {
    return (type_ & common_bit) != 0 ? &common_types::shapes[type_ >> flag_bits]() : own_shape();
}

void held::reset_plugin_value() noexcept {
    if ((type_ & pinned_bit) != 0) {
        const shape& form = *own_shape();
        destroy_stored(form);
        form.home->unpin(this);
    } else if (type_ == common_bit) {
        storage_for<std::string>.destroy(&storage_);
    }
    type_ = 0;
}

bool held::read(const shape& type, codec_input& in, const plan* how) {
    if (type.actions->make == nullptr) {
        return in.fail(errc::cannot_create,
                       concatenate({"cannot create a ", type_text(type),
                                    "; add keel::constructor to its description"}));
    }
    // Once the value is constructed it must be destroyed, even if filling it fails or throws.
    struct guard {
        held& self;
        const shape& type;
        bool is_made = false;
        ~guard() {
            if (is_made) {
                self.set_type(type);
            }
        }
    } progress{*this, type};
    return type.actions->make(in, &storage_, how, progress.is_made);
}

} // namespace keel::inline KEEL_ABI::detail
