#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/instance_parser.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_ids.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/type_resolver.hpp>
#include <keel/json/wire_parser.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The string that a text gives for `"$schema"`, or `none`. It is the address of a JSON Schema for
/// text editors, and has nothing to do with keel's `"schema"`.
KEEL_API json_tape::node find_schema_address(const json_tape& tape);

/// Whether a text has keel's own keys, such as `"root"`. If not, the whole text is the root value.
KEEL_API bool has_outline(const json_tape& tape);

/// Everything in a text except its values: where the root is and what type it has, and which
/// objects, arrays, wires and ports there are. It is read once, before any value.
class text_outline {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    text_outline(text_input& in, type_resolver& resolver)
        : instances(in, resolver, ids), wires(in, resolver), in_(in), tape_(in.tape),
          resolver_(resolver) {}

    /// Fills the members below. `wanted` is the program's type for the root value, or null.
    [[nodiscard]] KEEL_API bool read(const shape* wanted);

    node root = 0;
    draft_type root_type;
    text_ids ids;
    instance_parser instances;
    wire_parser wires;
    /// The contents of the binary message's Ports section.
    binary_writer ports;

private:
    /// The `"$wires"` of the object that has this index in `ids.objects`.
    struct wire_list {
        std::size_t object;
        node wires;
    };

    // Each of these accepts `none`, for a key that the text leaves out.
    inline bool check_version(node version);
    inline bool read_root_type(node declared, const shape* wanted);
    inline bool list_arrays(node all);
    inline bool list_objects(node all);
    inline bool list_ports(node all);

    inline bool list_object(node at);
    inline bool list_wires();

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    vector<wire_list> wire_lists_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_outline.ipp>
#endif
