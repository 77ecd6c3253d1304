#pragma once

// Decides which alternative of a variant a value in a text is.

#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/type_resolver.hpp>

#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A bare bool, number or string stands for the variant's first alternative of that kind. Gives its
/// index, or `type.parts.size()` if there is none.
KEEL_API std::size_t bare_alternative(const json_tape& tape, json_tape::node at,
                                      const draft_type& type);

/// Finds the alternative for the label in `{"label": value}`, and remembers each answer.
class alternative_finder {
public:
    using node = json_tape::node;

    alternative_finder(text_input& in, type_resolver& resolver) noexcept
        : in_(in), resolver_(resolver) {}

    /// Gives the index among the variant's `parts` and then its `extras`. `at` is the whole value.
    /// If the variant lacks the label, this adds an alternative to its `extras`.
    [[nodiscard]] KEEL_API bool find(draft_type& variant, node at, std::size_t& index);

    /// The alternative that has this index. Null if the limit on effort is reached.
    [[nodiscard]] KEEL_API draft_type* type_at(draft_type& variant, std::size_t index, node at);

private:
    /// For one variant, the index of each key.
    struct key_table {
        /// The keys of the `parts`. The other names in `indices` point into the text.
        vector<std::string> keys;
        name_table indices;
    };

    /// Does the work of `find` for a label that none of the `parts` has.
    inline bool find_undeclared(draft_type& variant, node key, std::size_t& index);

    /// The index of the first alternative whose label, after any renaming, is `label`. Gives the
    /// number of all alternatives if there is none.
    [[nodiscard]] inline std::size_t index_of_label(const draft_type& variant,
                                                    const std::string& label) const;

    text_input& in_;
    type_resolver& resolver_;
    vector<key_table> tables_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/alternative_finder.ipp>
#endif
