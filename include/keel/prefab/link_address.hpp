#pragma once

#include <keel/codec/family.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/fwd.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/link_state.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/type_info.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A `link` without its type, and its only member. It is saved as one string, so that no patch or
/// merge can join the key of one link to the id of another.
class link_address {
public:
    link_address() = default;

    /// `cache` may be null. It is empty if the key and the id both are.
    KEEL_API link_address(const asset_cache* cache, std::string_view key, std::string_view id);
    KEEL_API link_address(const asset_cache& cache, std::string_view key, const any_object& target);

    /// From the text that it is saved as. It has no cache.
    KEEL_API static result<link_address> parse(std::string_view text);

    [[nodiscard]] std::string_view text() const noexcept {
        return state.get() != nullptr ? state.get()->address() : std::string_view{};
    }

    /// See `link::error`.
    [[nodiscard]] KEEL_COLD KEEL_API error why_empty(const type_info& wanted) const;

    /// Null if it is empty.
    link_ptr state;
};

/// Fails unless the key is valid and there is an id.
KEEL_API result<void> check_address(std::string_view key, std::string_view id);

KEEL_API void write_link(codec_output& out, const link_address& address);
KEEL_API bool read_link(codec_input& in, link_address& address);

template <>
struct codec_of<link_address, family::asset> : codec_defaults {
    using stand_in = std::string;
    static constexpr shape form = plain_shape(type_code::string);

    static void write(codec_output& out, const link_address& address) { write_link(out, address); }

    static bool read(codec_input& in, link_address& address, const plan*) {
        return read_link(in, address);
    }
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/prefab/link_address.ipp>
#endif
