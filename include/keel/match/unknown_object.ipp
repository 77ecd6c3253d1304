#pragma once

#include <keel/match/unknown_object.hpp>

#include <keel/codec/input.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/code_module.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/lifetime.hpp>

#include <new>

namespace keel::inline KEEL_ABI::detail {

bases::unknown_object::unknown_object() {
    if (this_module.may_unload()) {
        side_block_of(*this)->pins.pin(this_module);
    }
}

const class_codec& unknown_object_codec() noexcept {
    static constexpr shape form{.code = type_code::object, .name = "unknown_object"};
    static constexpr class_codec codec{
        .type = &type_of<unknown_object>(),
        .own_shape = &form,
        .create = &create_object,
        .construct_at = [](void* memory, const load_context&) -> any_object* {
            return ::new (memory) unknown_object;
        },
        .read = [](codec_input&, any_object&) { return true; },
        .size = sizeof(unknown_object),
        .alignment = alignof(unknown_object)};
    return codec;
}

} // namespace keel::inline KEEL_ABI::detail
