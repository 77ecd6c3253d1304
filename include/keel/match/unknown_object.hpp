#pragma once

#include <keel/codec/class_codec.hpp>
#include <keel/core/config.hpp>
#include <keel/object/object.hpp>

namespace keel::inline KEEL_ABI::detail {
namespace bases {

/// What `unknown::keep` creates for an object whose class has no ancestor in the catalog. All its
/// fields are kept data.
class unknown_object final : public object<unknown_object> {
public:
    /// Keeps the module that has its vtable loaded.
    KEEL_API unknown_object();
};

} // namespace bases

using bases::unknown_object;

/// Creates an `unknown_object`, and reads no fields.
KEEL_COLD KEEL_API const class_codec& unknown_object_codec() noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/unknown_object.ipp>
#endif
