#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/kept_layouts.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The graph as a history last committed it: where the record of each object is, and which objects
/// lead to it. Most records are in one whole image, and those that have changed in later ones.
/// Nothing outside the history holds these images, so it may change them.
class history_baseline {
public:
    /// The root value, an object of the graph, or another object that one of those mentions.
    struct entry {
        const void* key = nullptr;
        image_record record = {};
        /// Where its object was. It is only compared.
        std::uintptr_t address = 0;
        /// The first of its own links, and of those that lead to it. Zero ends each list.
        std::uint32_t first_outgoing = 0;
        std::uint32_t first_owning = 0;
        std::uint32_t first_weak = 0;
        /// Whether it is in `scattered_`.
        bool is_scattered = false;
    };

    /// A handle or a wire, between the entries with these numbers.
    struct link {
        std::uint32_t source = 0;
        std::uint32_t target = 0;
        std::uint32_t next_outgoing = 0;
        std::uint32_t previous_incoming = 0;
        std::uint32_t next_incoming = 0;
        bool owns = false;
    };

    [[nodiscard]] const void* root_key() const noexcept { return this; }

    /// Entry zero is empty, and stands for every key that is not known.
    [[nodiscard]] const vector<entry>& entries() const noexcept { return entries_; }
    [[nodiscard]] const vector<link>& links() const noexcept { return links_; }

    /// Those of every state that it has had.
    [[nodiscard]] const kept_layouts& layouts() const noexcept { return layouts_; }

    [[nodiscard]] std::uint32_t number_of(const void* key) const noexcept {
        return key != nullptr ? numbers_.find(key) : 0;
    }

    [[nodiscard]] const entry& find(const void* key) const noexcept {
        return entries_[number_of(key)];
    }

    /// Whether the key is of the root value or of an object in the graph.
    [[nodiscard]] bool has(const void* key) const noexcept { return bool{find(key).record}; }

    /// Calls `visit` with the key of each object that this one owns.
    template <class Visit>
    void for_each_owned(const void* key, Visit visit) const {
        for (std::uint32_t next = find(key).first_outgoing; next != 0;
             next = links_[next].next_outgoing) {
            if (links_[next].owns) {
                visit(entries_[links_[next].target].key);
            }
        }
    }

    /// Calls `visit` with the key of the source of each link, from an entry's `first_owning` or
    /// `first_weak` on.
    template <class Visit>
    void for_each_source(std::uint32_t first, Visit visit) const {
        for (std::uint32_t next = first; next != 0; next = links_[next].next_incoming) {
            visit(entries_[links_[next].source].key);
        }
    }

    /// Pairs each record of a partial image with the committed one.
    [[nodiscard]] KEEL_API vector<record_change> changes_to(const image_ptr& image) const;

    /// The id in the graph that has the same text, or null. The first call indexes all ids.
    [[nodiscard]] KEEL_API const id_record* find_same_id(const id_record& id);

    /// Makes the update's new sides the committed ones. With `keeps_old_records`, records that the
    /// caller holds stay as they are. If it fails or throws, the baseline cannot be used any more.
    KEEL_API result<void> accept(const graph_update& update, bool keeps_old_records);

    KEEL_API void swap_ids(id_swaps& swaps);

    /// Whether the later images take enough memory to be worth replacing with one.
    [[nodiscard]] bool should_gather() const noexcept {
        constexpr std::size_t tolerated = std::size_t{16} << 10U;
        return later_memory_ > (2 * gathered_memory_) + tolerated;
    }

    /// The keys whose records are in later images.
    KEEL_API const vector<const void*>& scattered();

    /// Takes a new image of those, and moves to it the records that it has unchanged.
    KEEL_API void gather(const image_ptr& image);

private:
    inline std::uint32_t find_or_add(const void* key);

    /// Frees the entry if it has no record and no links.
    inline void release_if_unused(std::uint32_t number) noexcept;

    inline void set_record(std::uint32_t number, const image_record& record);
    inline void set_links(std::uint32_t source, const vector<mention_finder::mention>& mentions);
    inline std::uint32_t add_link(std::uint32_t source, const mention_finder::mention& mention);
    inline void remove_link(std::uint32_t number) noexcept;

    /// Makes the whole `image` the one that has every record.
    inline void move_all_to(const image_ptr& image) noexcept;

    vector<entry> entries_ = vector<entry>(1);
    vector<link> links_ = vector<link>(1);
    address_map numbers_;
    /// The free ones form lists, through `first_outgoing` and `next_outgoing`.
    std::uint32_t first_free_entry_ = 0;
    std::uint32_t first_free_link_ = 0;
    /// The entry for the hash of each id's text. It is empty until it is needed.
    number_table by_text_;
    kept_layouts layouts_;

    /// It may have keys that have left the graph.
    vector<const void*> scattered_;
    /// The bytes of the image that `gather` last got, and of that one and all since.
    std::size_t gathered_memory_ = 0;
    std::size_t later_memory_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_baseline.ipp>
#endif
