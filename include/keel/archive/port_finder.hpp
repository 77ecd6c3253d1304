#pragma once

#include <keel/archive/object_table.hpp>
#include <keel/archive/wire_section.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/catalog/member_info.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What the program has for one end of a wire. If it has no `member` and no error, and is not
/// skipped, then it is retired or unreached, and the wire is dropped without a report.
struct found_end {
    any_object* owner = nullptr;
    const port* member = nullptr;
    result<void> status = {};
    /// Its object's class is skipped.
    bool is_skipped = false;
    /// The error stands, whatever the `unknown` option says.
    bool is_fatal = false;
};

/// Finds the objects, signals and slots that the wires of a message name.
class port_finder {
public:
    port_finder(const decoder& in, const object_table& objects, const catalog& types) noexcept
        : in_(in), objects_(objects), types_(types) {}

    /// No later message can reach an object that this one leaves unreached.
    bool is_last_message = false;

    /// It notes the answer in `end`, for the next copy that has this wire.
    [[nodiscard]] KEEL_API found_end find(saved_wire::end& end, member_kind kind) const;

    /// Whether a copy only points to the object. For a prototype it may be gone.
    [[nodiscard]] KEEL_API bool is_outside(object_id id) const noexcept;

    /// `Button.clicked -> Laser.fire`.
    [[nodiscard]] KEEL_COLD KEEL_API std::string text_of(const saved_wire& wire) const;

private:
    [[nodiscard]] KEEL_COLD inline found_end look_up(const saved_wire::end& end,
                                                     member_kind kind) const;

    /// The rest of `look_up`, when the object's class has no port of that name.
    KEEL_COLD inline void find_missing(const saved_wire::end& end, member_kind kind,
                                       const error& cause, found_end& found) const;

    /// Whether only dropped data owns the object, and no later message can change that.
    [[nodiscard]] inline bool is_unreached(object_id id) const noexcept;

    [[nodiscard]] KEEL_COLD inline std::string_view class_name_of(object_id id) const;

    const decoder& in_;
    const object_table& objects_;
    const catalog& types_;
};

/// The error for a saved wire's missing port, with what to do about it.
KEEL_COLD KEEL_API error with_port_advice(const error& cause);

/// The signal or slot that has this name, or had it before it was renamed. Null if there is none.
KEEL_COLD KEEL_API const port* find_renamed_port(const class_info& info, std::string_view name,
                                                 member_kind kind);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/port_finder.ipp>
#endif
