#pragma once

#include <keel/archive/id_settler.hpp>
#include <keel/catalog/borrowed_catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/history.hpp>
#include <keel/codec/message_layout.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/id_index.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/weak.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/image_schema.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One state of what a `std::shared_ptr` leads to. The value may change or be destroyed unseen, so
/// the address is only compared, and never followed.
struct value_state {
    const void* address = nullptr;
    /// The `image_hasher`'s hash of its contents.
    std::uint64_t hash = 0;

    /// Both in one, as the key of an `address_map`. It is odd, so it is no array's address.
    [[nodiscard]] const void* key() const noexcept {
        const std::uint64_t both = mix_bits(reinterpret_cast<std::uintptr_t>(address) ^ hash);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<const void*>(static_cast<std::uintptr_t>(both | 1U));
    }
};

/// One state of a graph, or of some of its objects: the bytes that a save would write, with an
/// index. It holds no object and no code, and never changes, so any thread may read it.
///
/// Handles in the bytes are numbers, from 1. Each stands for one of three kinds of object:
///
/// - One with a record here. It has an id and a class.
/// - In a partial image, one of the graph that has no record here. It has only an id.
/// - One outside the graph, which only weak handles and wires lead to. The image holds it weakly.
struct graph_image : counted<graph_image> {
    /// In `classes`: the object has no record.
    static constexpr std::uint32_t no_record = ~std::uint32_t{0};

    struct outside_object {
        object_id number;
        weak_ptr target;
    };

    struct array {
        /// Their count comes first.
        std::string_view elements;
        weak_array original;
        /// See `catalog_at`. It is null for an array in kept data.
        const type_identity* element;
        /// Set if it stands for what a `std::shared_ptr` leads to. `original` then lasts for one
        /// save.
        value_state shared = {};
        /// See `message_layout::array`.
        bool is_computed = false;

        /// Tells it from the other arrays of any image of its graph.
        [[nodiscard]] const void* key() const noexcept {
            return shared.address != nullptr ? shared.key() : original.get();
        }
    };

    struct wire {
        object_id sender;
        object_id target;
        /// Its entry in the Wires section, and the values of its constants.
        std::string_view head;
        std::string_view constants;
    };

    explicit graph_image(const catalog& types) noexcept : catalog_at(types) {}

    [[nodiscard]] bool has_record(object_id number) const noexcept {
        return number - 1 < classes.size() && classes[number - 1] != no_record;
    }

    /// Null for no object, and for one outside the graph.
    [[nodiscard]] const id_record* id_of(object_id number) const noexcept {
        return number - 1 < ids.size() ? ids[number - 1] : nullptr;
    }

    /// Null unless the object is outside the graph, and still lives.
    [[nodiscard]] KEEL_API side_block* outside_of(object_id number) const noexcept;

    // These three need an object that has a record.

    [[nodiscard]] const saved_definition& class_of(object_id number) const noexcept {
        return schema.get()->definition(classes[number - 1]);
    }

    [[nodiscard]] const vector<const saved_type*>& fields_of(object_id number) const noexcept {
        return schema.get()->fields_of(classes[number - 1]);
    }

    [[nodiscard]] std::string_view record_of(object_id number) const noexcept {
        return chars_at(layout.records[number - 1]);
    }

    [[nodiscard]] std::string_view root() const noexcept { return chars_at(layout.root); }

    /// The object's wires, in order.
    [[nodiscard]] KEEL_API slice<const wire> wires_of(object_id sender) const noexcept;

    /// Whether the object has lost a wire that its constructor may have made. See `port_saver`.
    [[nodiscard]] KEEL_API bool has_lost_wire(object_id sender) const noexcept;

    /// Whether the object has kept fields, a kept class or kept wires.
    [[nodiscard]] KEEL_API bool has_kept_data(object_id number) const noexcept;

    /// The array that is mentioned at the start of these bytes of the image. It must not be empty.
    /// `size` receives the length of the mention.
    [[nodiscard]] KEEL_API const array& array_at(const std::byte* mention,
                                                 std::size_t& size) const noexcept;

    /// Whether the value that starts at this byte of the image has this form.
    [[nodiscard]] KEEL_API bool has_form(const std::byte* value, value_form form) const noexcept;

    /// Whether the program's types are surely still those that it was written with.
    [[nodiscard]] bool suits(const catalog& types) const noexcept {
        return catalog_at.version() == borrowed_catalog::version_of(types) &&
               !modules.has_unloaded();
    }

    /// About how many bytes it takes.
    [[nodiscard]] std::size_t memory() const noexcept {
        constexpr std::size_t for_an_object =
            sizeof(message_layout::range) + (2 * sizeof(void*)) + 8;
        return sizeof(graph_image) + bytes.size() + (classes.size() * for_an_object) +
               (wires.size() * sizeof(wire));
    }

    [[nodiscard]] std::string_view chars_at(message_layout::range part) const noexcept {
        return chars_between(bytes.data() + part.begin, bytes.data() + part.end);
    }

    /// For a whole graph it is a file, but without the Ids section.
    byte_buffer bytes;
    image_schema_ptr schema;
    message_layout layout;
    /// The index of each object's class. It may end before the objects outside the graph.
    vector<std::uint32_t> classes;
    /// The same for ids. `id_blocks` keeps them in memory.
    id_list ids;
    vector<id_handle> id_blocks;
    /// By ascending number.
    vector<outside_object> outside;
    /// By number, and for the first element of each its number plus one.
    vector<array> arrays;
    address_map array_numbers;
    /// For the address of each shared value, the number of its array plus one.
    address_map value_numbers;
    /// For `image_use::sharing`: the blocks of the arrays.
    vector<array_ptr> held_arrays;
    /// By ascending sender.
    vector<wire> wires;
    /// The layouts of kept data, by the index of their class. There may be fewer.
    vector<counted_ptr<kept_class>> kept_classes;

    /// Tells one living graph from another: the id of the root object, or the root's address.
    const void* origin = nullptr;
    /// Pointers to the program's types may be followed only while the image `suits` the catalog.
    borrowed_catalog catalog_at;
    module_links modules;

    // The rest is for a whole graph.

    bool is_whole = false;
    /// See `saver::may_be_refused`.
    bool may_be_refused = false;
    /// The `limits::nesting` that it was taken with.
    std::size_t nesting_limit = 0;
    /// What a save of the image needs to write its ids.
    vector<std::uint32_t> text_order;
    mutable unfiled_ids unfiled;
    /// What a save as text needs to know which lists are wide strings. The root's type may be
    /// followed until one of the `modules` is unloaded.
    const shape* root_type = nullptr;
    /// Zero until it has been worked out.
    mutable std::atomic<std::uint64_t> fingerprint{0};
};

using image_ptr = counted_ptr<graph_image>;

/// A saved value in an image.
struct image_value {
    const graph_image* image;
    const saved_type* type;
    std::string_view bytes;
};

/// The number in the bytes of a handle.
inline object_id number_in(std::string_view handle) noexcept {
    return load_number<object_id>(bytes_of(handle));
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/image.ipp>
#endif
