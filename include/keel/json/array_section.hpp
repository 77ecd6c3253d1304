#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/spelling.hpp>

#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Collects the `"arrays"` of a text that is being printed: the shared arrays that several fields
/// mention. Those fields hold an id. An array with only one mention is printed in its field.
class array_section {
public:
    /// Prints the id of the array that `key` stands for. The first call for an array keeps what
    /// `print` prints. The id is a hash of that text, so two branches that share the same array
    /// give it the same id.
    KEEL_API void print_id(json_layout& out, const void* key, function_ref<void()> print);

    /// How many characters the arrays have so far.
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Prints the section as a key of the `file`, unless it is empty. Call it once.
    KEEL_API void print_section(json_layout& out, json_layout::group& file);

private:
    /// One shared array.
    struct entry {
        std::string id;
        std::string text;
    };

    vector<entry> entries_;
    /// For each key, the index of its entry plus one.
    address_map numbers_;
    /// Two arrays may have equal elements. The second one's id then ends in `-2`.
    name_counts id_uses_;
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/array_section.ipp>
#endif
