#pragma once

#include <keel/archive/record_writer.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/history.hpp>
#include <keel/core/config.hpp>
#include <keel/format/schema_writer.hpp>
#include <keel/stream/baseline.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Tells whether an object of a stream differs from its baseline. It writes the object as the next
/// message would, but sends nothing and gives out no numbers.
class change_scanner final : public encoder {
public:
    /// What has been found, from least to most.
    enum class finding : std::uint8_t {
        same,
        /// A weak handle or a wire leads to an object that the stream has not sent. That is a
        /// change only if the message comes to carry that object.
        unsure,
        changed,
    };

    /// `out` is the message's own encoder.
    KEEL_API change_scanner(const encoder& out, history& sent, const baseline& last,
                            record_writer& records) noexcept;

    /// Compares the object's fields and wires. `wires` is the `wires_of` that goes with `before`.
    KEEL_API finding compare(numbered_object next, const baseline::record& before,
                             std::string_view wires);

    /// The same for the wires alone. `before` may be null. `now` receives bytes that are equal for
    /// equal wires, and empty for none.
    KEEL_API finding compare_wires(numbered_object sender, const baseline::record* before,
                                   std::string_view wires, std::string& now);

    KEEL_API void put_ref(any_object* target) override;
    KEEL_API void put_weak(const weak_ptr& handle) override;
    KEEL_API bool begin_array(const known_array& known, bool has_handles) override;

private:
    inline void begin(const baseline::record* before) noexcept;

    /// The living object that the baseline names in the place of the next handle, or null. That is
    /// nearly always the right one, which saves a search of the stream's table.
    inline const side_block* guess(object_id& id) noexcept;

    /// Notes that the object mentions this number. Zero is an object that has not been sent.
    inline void meet(object_id id, finding if_unsent) noexcept;

    const history& sent_;
    const baseline& last_;
    record_writer& records_;
    const baseline::record* before_ = nullptr;
    finding found_ = finding::same;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/change_scanner.ipp>
#endif
