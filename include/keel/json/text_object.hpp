#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// One element of the text's `"objects"`, or a member stub that an instance there lists.
struct text_object {
    enum class role : std::uint8_t { ordinary, instance, member };

    /// The JSON object. A member stub has that of its instance.
    json_tape::node source;
    /// Where its id ends in the copies that `text_ids` keeps. Not used for a member stub.
    std::size_t id_end;
    /// Until its record is read, an instance has the type of a member stub with its `"$class"`.
    draft_definition* type = nullptr;
    /// Its id in the binary message. It is zero if the object is left out, because nothing owns it.
    object_id number = 0;
    /// Set when a `ref` to it is read. It is always set for a member stub.
    bool is_owned = false;
    role what = role::ordinary;
};

} // namespace keel::inline KEEL_ABI::detail
