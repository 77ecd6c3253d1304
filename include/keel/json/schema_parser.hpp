#pragma once

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text's `"schema"` into drafts. It reads a definition only when something names it.
class schema_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    /// New definitions are added to `definitions`, which owns them.
    schema_parser(text_input& in, draft_definitions& definitions) noexcept
        : in_(in), tape_(in.tape), definitions_(definitions) {}

    /// Lists the names that the schema declares. It is not called for a text without a schema.
    [[nodiscard]] KEEL_API bool open(node schema);

    /// Reads a class and all that it needs. If the schema lacks it, this succeeds with null.
    [[nodiscard]] KEEL_API bool find_class(std::string_view name, draft_definition*& found);

    /// Reads a type that is not part of a definition: that of the root, or of a wire's constant.
    [[nodiscard]] KEEL_API bool read_lone_type(node at, draft_type& type);

private:
    /// One key of `classes`, `facets`, `structs` or `enums`.
    struct declaration {
        type_code code;
        node key;
        /// Null until something names it.
        draft_definition* definition = nullptr;
        /// False while its bases are being read. Meeting it then means that it derives from itself.
        bool has_read_bases = false;
        /// The length of its longest chain of bases.
        std::size_t depth = 0;
    };

    inline bool list_declarations(node section, type_code code);

    /// Makes the definition and reads its bases. Its members are left for `read_pending_members`,
    /// so that a long chain of structs needs no recursion.
    inline bool begin_definition(declaration& entry, draft_definition*& found, std::size_t depth);

    inline bool read_base(declaration& entry, node at, std::size_t depth);
    inline bool read_pending_members();
    inline bool read_member(draft_definition& owner, node key);
    inline bool read_type(node at, draft_type& type, std::size_t depth);
    inline bool read_length(node array_type, draft_type& type);
    inline bool read_parts(node parts, draft_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool check_depth(node at, std::size_t depth);
    KEEL_COLD inline bool fail_depth(node at);

    text_input& in_;
    const json_tape& tape_;
    draft_definitions& definitions_;
    std::unordered_map<std::string_view, declaration> declared_;
    /// The definitions whose members are not read yet.
    vector<draft_definition*> pending_;
    /// The numbers so far of the enum that is being read.
    std::unordered_set<std::int64_t> numbers_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/schema_parser.ipp>
#endif
