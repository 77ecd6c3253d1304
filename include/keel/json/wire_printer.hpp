#pragma once

#include <keel/archive/wire_section.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/body_index.hpp>
#include <keel/json/instance_index.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/json/schema_printer.hpp>
#include <keel/json/value_printer.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Prints the `"$wires"` of a text's objects. Each wire is listed by the newer of its two ends. So
/// a branch that adds an object and wires it to old ones changes none of their lines. An instance
/// stands for the objects inside it.
class wire_printer {
public:
    /// The arguments must outlive the printer.
    KEEL_API wire_printer(json_layout& out, const saved_message& message, const body_index& index,
                          const instance_index& instances, const schema_printer& schema,
                          value_printer& values);

    /// Adds the key and the wires to an object's fields, if it lists any. Call it for each object
    /// in the order of the text. False if the `value_printer` has failed.
    bool print(json_layout::group& fields, object_id object) {
        return !is_next_in(object) || print_listed(fields, object);
    }

private:
    /// A wire, and the object that lists it.
    struct listed_wire {
        /// In the message's wires.
        std::size_t index;
        object_id listed_by;
        /// The value of `"order"`. It is zero, and left out, unless a load would otherwise connect
        /// the wire too early.
        std::size_t order;
    };

    [[nodiscard]] bool is_next_in(object_id object) const noexcept {
        return next_ != listed_.size() && listed_[next_].listed_by == object;
    }

    inline void assign_wires(const instance_index& instances);
    KEEL_API bool print_listed(json_layout::group& fields, object_id object);
    inline bool print_wire(const listed_wire& listed);
    inline bool print_constants(const saved_wire& wire);

    json_layout& out_;
    const saved_message& message_;
    const body_index& index_;
    const schema_printer& schema_;
    value_printer& values_;
    /// In the order of the text.
    vector<listed_wire> listed_;
    /// How many of them have been printed.
    std::size_t next_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/wire_printer.ipp>
#endif
