#pragma once

#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/sections.hpp>
#include <keel/json/alternative_finder.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/draft_writer.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/text_outline.hpp>
#include <keel/json/type_resolver.hpp>
#include <keel/json/value_parser.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Converts a text to a binary message, which the loader then reads like any other. So the two
/// forms cannot differ in how they treat a changed class.
///
/// One parser serves one load. Everything that its constructor is given must outlive it.
class text_parser {
public:
    using node = json_tape::node;

    /// Loads the message. `types` is the writer of the message's schema.
    using message_loader =
        function_ref<result<void>(const frame& message, const draft_writer& types)>;

    /// Parses the JSON within the limits, and removes any `"$schema"` from the tape.
    KEEL_API static result<json_tape> parse(std::string_view text, const limits& most);

    KEEL_API text_parser(const catalog& types, const json_tape& tape, const load_options& options);

    /// Makes the message and calls `load` with it. An error from either step has a line of the
    /// text. `root` is the program's type for the root value, or null for a document.
    KEEL_API result<void> read(const shape* root, message_loader load);

    // The steps of `read`, for a caller that frees the tape's nodes before it loads.

    /// Has `convert` add to `found` the strings that are assets' keys, for a tool that edits them.
    void list_assets(json_nodes& found) noexcept { in_.assets = &found; }

    /// Makes the `message`.
    KEEL_API result<void> convert(const shape* root);

    [[nodiscard]] KEEL_API frame message() noexcept;

    /// The writer of the message's schema.
    [[nodiscard]] const draft_writer& schema() const noexcept { return schema_; }

    /// Frees what only `locate` needs.
    void release_objects() noexcept { outline_.ids.release(); }

    /// Gives an error of the loader the line that its offset came from, and the nearest name to a
    /// misspelt one. For an offset in the body that takes another pass, so that a load which
    /// succeeds need not record where each value came from.
    KEEL_COLD KEEL_API error locate(const error& cause);

    /// After the load, adds the objects that were left out to its report.
    KEEL_API void report_unowned();

    /// The type that `read` has found for the root value.
    [[nodiscard]] const draft_type& root_type() const noexcept { return outline_.root_type; }

    /// After `read` has failed, this says more about the error than its code does.
    [[nodiscard]] text_mistake mistake() const noexcept { return in_.mistake; }

private:
    /// One pass over all values. It writes `body_`, and `tables_` too if the draft did not change.
    inline result<void> write_message();

    /// Reads the root value, and the objects that it owns.
    inline result<void> read_values(value_parser& values);

    /// Writes the record of each member stub, which has no fields.
    inline void write_members(binary_writer& out);

    /// Gives each owned object its number. One that nothing owns is an error, or is left out.
    inline bool number_owned_objects();

    /// Gives the object the next number after `count`, or none if it is left out.
    inline void number_object(text_object& object, bool is_kept, object_id& count);

    inline bool check_arrays_are_used();
    KEEL_COLD inline bool fail_unowned(node id, std::string_view what);

    /// Writes the contents of the Objects and the Ids section.
    inline void list_objects(binary_writer& objects, binary_writer& ids);

    inline void write_tables(binary_writer& wires, const vector<source_mark>& wire_marks);
    inline void add_section(section which, binary_writer& contents,
                            const vector<source_mark>& marks);

    const load_options& options_;
    const json_tape& tape_;
    text_input in_;
    type_resolver resolver_;
    text_outline outline_;
    alternative_finder alternatives_;
    /// The ids of the objects that are left out.
    vector<std::string> unowned_;
    draft_writer schema_;
    byte_buffer body_;
    binary_writer tables_;
    /// Where the parts of `tables_` came from. The offsets count from the start of the body.
    vector<source_mark> marks_;
    /// See `value_parser::restart_above`.
    std::uint64_t restart_above_ = 0;
    /// What the next pass looks for, and what the last one found.
    value_parser::value_search search_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_parser.ipp>
#endif
