#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/draft_writer.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_ids.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/type_resolver.hpp>
#include <keel/json/value_parser.hpp>
#include <keel/wire/port.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text's wires, and writes them in the binary form.
class wire_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    wire_parser(text_input& in, type_resolver& resolver) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver) {}

    /// Reads an array of wires, which may be `none`. `listed_by` is the object whose `"$wires"` it
    /// is, or null for the file's own `"wires"`. That object is the default for `from` and `to`.
    [[nodiscard]] KEEL_API bool read_list(node list, text_object* listed_by, text_ids& ids);

    /// Sorts the wires by sender, and then in the order that they run. Call it after the last list.
    KEEL_API void sort();

    /// Writes the Wires section to `out`, and the wires' constants to the body through `values`. It
    /// leaves out a wire if one of its ends is left out.
    [[nodiscard]] KEEL_API bool write(binary_writer& out, vector<source_mark>& marks,
                                      value_parser& values, draft_writer& schema);

private:
    /// One element of `"with"`. The value is `none` where the signal gives the argument.
    struct constant {
        node value = json_tape::none;
        draft_type type = {};
    };

    /// One wire of the text. `source` is its JSON object.
    struct text_wire {
        node source;
        text_object* sender;
        text_object* target;
        node signal_name = 0;
        node slot_name = 0;
        std::size_t flags = 0;
        std::int64_t order = 0;
        /// Set unless its sender, or the instance that this is inside, lists it. Of wires with one
        /// `order`, the sender's own run first.
        bool is_listed_elsewhere = false;
        vector<constant> constants = {};
    };

    inline bool read_wire(node at, text_object* listed_by, text_ids& ids);
    inline bool read_flag(text_wire& wire, std::string_view key, std::size_t flag);
    inline bool read_order(text_wire& wire);
    inline bool read_constants(text_wire& wire);
    inline bool read_constant(text_wire& wire, node at);

    /// The type of the slot's parameter that gets the wire's next constant. Null if it is unknown.
    [[nodiscard]] inline const shape* next_parameter(const text_wire& wire);

    /// The slots that the wire may lead to. That is every slot of its name, if its target is in an
    /// instance and the text does not give the class.
    [[nodiscard]] inline vector<const port*> possible_slots(const text_wire& wire);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    vector<text_wire> wires_;
    /// The slots of all classes, for the names that `possible_slots` has looked up.
    std::unordered_map<std::string_view, vector<const port*>> slots_by_name_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/wire_parser.ipp>
#endif
