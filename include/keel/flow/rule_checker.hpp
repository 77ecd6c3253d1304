#pragma once

#include <keel/catalog/class_info.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/number.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/address_table.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/rules.hpp>
#include <keel/object/object.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Fails if the number is outside the bounds. `name` is what the error calls it. For a float, the
/// bounds are rounded to floats first.
KEEL_API result<void> check_bounds(const flow::bounds& rule, std::string_view name,
                                   const any_number& number, bool is_float = false);

/// Checks nodes by the rules of rules.hpp that their descriptions have.
class rule_checker {
public:
    explicit rule_checker(const flow::host& services) noexcept : host_(services) {}

    /// What the checks have found. The caller empties it.
    std::vector<error> problems;
    /// Whether some field has named a script that the host does not have.
    bool lacks_script = false;

    /// Checks the node's fields, and that no port past a count is wired.
    KEEL_API void check_fields(const any_object& member, const class_info& info);

    /// Checks the constants of the wires that end at the node.
    KEEL_API void check_constants(const any_object& member, const class_info& info);

private:
    /// Where one class has rules. Most have none, and their nodes cost one look-up.
    struct class_rules {
        /// A field that has a rule, or that holds a struct with one.
        struct ruled_field {
            const shape* owner;
            const field_shape* field;
        };

        vector<ruled_field> fields;
        bool has_ruled_ports = false;
    };

    /// The rules for one value.
    struct value_rules {
        const flow::bounds* bounds = nullptr;
        bool is_required = false;
        bool is_script_name = false;

        KEEL_API static value_rules of(const member_notes& notes) noexcept;

        [[nodiscard]] bool empty() const noexcept {
            return bounds == nullptr && !is_required && !is_script_name;
        }
    };

    KEEL_API const class_rules& rules_of(const class_info& info);

    /// Checks a value, and the values inside it. `name` is what an error calls it.
    [[nodiscard]] KEEL_API result<void>
    check_value(part given, value_rules rules, std::string_view name, std::size_t depth = 0) const;

    /// Checks the wires at the ports that `field` counts.
    KEEL_API void check_count(const any_object& member, std::string_view prefix,
                              std::string_view field, const any_number& count);

    const flow::host& host_;
    address_table<class_rules> classes_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/rule_checker.ipp>
#endif
