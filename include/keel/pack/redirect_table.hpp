#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/pack/redirects.hpp>
#include <keel/pack/source.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The redirects of several sources, each followed to its end.
///
/// The first source that has either a file or a redirect for a key decides. Within one source the
/// file does. So a patch can rename a file of its base, and a new file can take an old name.
class redirect_table {
public:
    /// Fills an empty table from the sources, of which the first overrides the others.
    KEEL_API void read(const vector<const asset_source*>& sources);

    /// The key that a normal key stands for. It is the same text unless that was renamed.
    [[nodiscard]] std::string_view resolve(std::string_view key) const noexcept {
        const name_table::entry* const found = numbers_.empty() ? nullptr : numbers_.find(key);
        return found != nullptr ? std::string_view{all_[found->second].to} : key;
    }

    /// Every key that stands for the same file as this one, the present key first.
    [[nodiscard]] KEEL_API vector<std::string> keys_like(std::string_view key) const;

    /// Why some source's redirects could not be read.
    result<void> status;

private:
    /// Sorted by their ends.
    vector<redirect> all_;
    /// For each old key, its index in `all_`.
    name_table numbers_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/pack/redirect_table.ipp>
#endif
