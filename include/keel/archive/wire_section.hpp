#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

struct port;

/// One wire, as a message's Wires section lists it. See docs/format.md.
struct saved_wire {
    /// An object, and the name of its signal or slot. The name points into the message.
    struct end {
        object_id id = 0;
        std::string_view name;
        /// The port that the name was found to be, for an object of the class with this index.
        const port* member = nullptr;
        std::uint32_t class_index = 0;
    };

    /// One of the slot's arguments. If it is a constant, its value is in the message's body.
    struct argument {
        bool is_constant = false;
        saved_type type;
    };

    /// Where it is in the file, for errors.
    std::uint64_t offset = 0;
    end sender;
    end target;
    /// `wire_is_blocked` and `wire_is_once`.
    std::size_t flags = 0;
    vector<argument> arguments;
};

/// Reads the section to the end of the input, and appends to `wires`. The message's objects must
/// have been listed already.
[[nodiscard]] KEEL_COLD KEEL_API bool read_wire_section(decoder& in, schema& known,
                                                        vector<saved_wire>& wires);

/// The same without a load. `is_listed` says whether the message has an object with that number.
[[nodiscard]] KEEL_COLD KEEL_API bool read_wire_section(binary_reader& in, schema& known,
                                                        vector<saved_wire>& wires,
                                                        function_ref<bool(object_id)> is_listed);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/wire_section.ipp>
#endif
