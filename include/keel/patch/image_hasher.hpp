#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Hashes the values of one image by what they mean. A handle counts as its object's id, or as
/// empty if that is outside the graph. So equal states have equal hashes, in any process.
class image_hasher final : private value_visitor {
public:
    image_hasher(const graph_image& image, value_walker& walker) noexcept
        : image_(image), walker_(walker) {}

    KEEL_API std::uint64_t of_value(const saved_type& type, std::string_view bytes);

    /// Its id, its class, its fields and its wires. The object must have a record.
    KEEL_API std::uint64_t of_object(object_id number);

    KEEL_API std::uint64_t of_root();

    /// The sum of all those. So it can be updated for a change without looking at the rest.
    KEEL_API std::uint64_t of_graph();

    /// The id alone. It is zero for an empty handle and for an object outside the graph.
    KEEL_API std::uint64_t of_handle(object_id number);

    /// The hash of each array that has been met, by number. It is zero for the others.
    vector<std::uint64_t> arrays;

private:
    /// Hashes what `pass` removes from the start of `bytes`.
    template <class Pass>
    std::uint64_t hash(std::string_view bytes, std::uint64_t seed, Pass pass);

    /// Adds the bytes before `part`, and then `meaning` in its place.
    inline bool add(std::string_view part, std::uint64_t meaning) noexcept;

    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention) override;
    KEEL_API bool meet_choice(const saved_type& alternative, std::string_view index) override;

    const graph_image& image_;
    value_walker& walker_;
    /// The hash of each id. Only `of_graph` fills it.
    vector<std::uint64_t> ids_;
    /// The hash so far, and the first byte that is not in it.
    std::uint64_t state_ = 0;
    const char* next_ = nullptr;
};

/// Names a shared array in every copy of a graph.
struct ranked_array {
    std::uint64_t hash;
    /// How many of the image's arrays up to this one have that hash.
    std::uint64_t rank;
};

/// One for each array of a whole image.
KEEL_API vector<ranked_array> ranked_arrays(const graph_image& image, value_walker& walker);

/// The `image_hasher::of_graph` of a whole image, which remembers it.
KEEL_API result<std::uint64_t> fingerprint_of(const graph_image& image);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/image_hasher.ipp>
#endif
